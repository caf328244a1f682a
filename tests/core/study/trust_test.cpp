#include "core/store/database.h"
#include "core/study/compare.h"
#include "core/study/shelf.h"
#include "core/study/train.h"
#include "core/study/wording.h"
#include "core/surrogate/fit/random.h"
#include "core/surrogate/surrogate.h"
#include "tests/support/diagrams.h"

#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

using namespace understudy;
using namespace understudy::testing;

namespace {

constexpr double target = 0.02;

/// An Equations block from u to `output`, with each state's name and derivative.
Block plant(const std::vector<std::pair<std::string, std::string>>& derivatives, const std::string& output)
{
    Value::List states;
    for (const auto& [name, derivative] : derivatives)
        states.emplace_back(Fields{{"name", name}, {"x0", 0}, {"der", derivative}});
    return {"plant",
            "Equations",
            {{"inputs", Value::List{"u"}},
             {"states", states},
             {"outputs", Value::List{Fields{{"name", "y"}, {"value", output}}}}}};
}

struct Drive {
    Block source;
    double stop = 27;
};

Drive bits(const std::string& word = "010011010", double bitTime = 3, double rise = 0.05, double high = 1)
{
    return {{"in", "BitStream", {{"bits", word}, {"bit_time", bitTime}, {"rise", rise}, {"high", high}}},
            bitTime * static_cast<double>(word.size())};
}

/// `rate` is in radians a second.
Drive sine(double rate, double amplitude, double stop)
{
    return {{"in", "Sine", {{"frequency", rate / (2 * std::numbers::pi)}, {"amplitude", amplitude}, {"offset", 0.5}}},
            stop};
}

/// The loop is too weak to change the input, so that both ways of running a surrogate meet the same one.
Diagram driven(const Block& block, const Drive& drive, bool inLoop = false)
{
    Diagram diagram{.simulation = {{"stop", drive.stop}},
                    .blocks = {drive.source, block, {"y", "Outport"}},
                    .wires = {{{"plant", "y"}, {"y", "u"}}, {{"in", "y"}, {inLoop ? "law" : "plant", "u"}}}};
    if (inLoop) {
        diagram.blocks.push_back(
            {"law", "Function", {{"inputs", Value::List{"u", "m"}}, {"expression", "u + 1e-9*m"}}});
        diagram.wires.push_back({{"plant", "y"}, {"law", "m"}});
        diagram.wires.push_back({{"law", "y"}, {"plant", "u"}});
    }
    return diagram;
}

std::string randomWord(int length, Random& random)
{
    std::string word = "01";
    while (std::ssize(word) < length)
        word += random.chance(0.5) ? '1' : '0';
    return word;
}

const Block cubicLag = plant({{"x", "2*u - x - x^3"}}, "x");

struct Subject {
    Block block;
    std::string candidate;
    double resonance = 3; ///< In radians a second.
};

/// The last two hide something that bits hardly show, and that a surrogate and its twin therefore both miss.
const std::map<std::string, Subject> subjects{
    {"refined", {cubicLag, "refined"}},
    {"wordsOnly", {cubicLag, "cellular"}},
    {"resonator", {plant({{"x", "3*v"}, {"v", "3*(u - x - 0.6*v)"}}, "x"), "refined"}},
    {"ringing", {plant({{"x", "u - x"}, {"a", "20*b"}, {"b", "20*(u - a - 0.02*b)"}}, "x + 0.003*a"), "fedback", 20}},
    {"drifting", {plant({{"x", "u - x"}, {"h", "(u - h)/1e5"}}, "x + 0.3*h"), "refined"}},
};

} // namespace

class TrustTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;
    const Registry& m_blocks = standardBlocks();

    std::filesystem::path path(const std::string& name) const { return m_folder.path().toStdString() + "/" + name; }
    void useHome(const std::string& name) const { qputenv("UNDERSTUDY_HOME", path(name).c_str()); }

    Assessment compared(const std::string& subject, const Drive& drive, bool inLoop) const
    {
        return compareDiagram(driven(subjects.at(subject).block, drive, inLoop),
                              {.swaps = {{"plant", path(subject)}}, .samples = 4001}, m_blocks);
    }

    bool handsBack(const std::string& file, const Drive& drive) const
    {
        return !runDiagram(driven(cubicLag, drive), {.swaps = {{"plant", path(file)}}}, m_blocks).fellBack.empty();
    }

    static void addSubjects()
    {
        QTest::addColumn<QString>("subject");
        QTest::addColumn<bool>("inLoop");
        for (const auto& [name, subject] : subjects) {
            for (const bool inLoop : {false, true})
                QTest::addRow("%s%s", name.c_str(), inLoop ? " in a loop" : "") << name.c_str() << inLoop;
        }
    }

private slots:
    void initTestCase()
    {
        useHome("home");
        for (const auto& [name, subject] : subjects) {
            const TrainResult result = trainSurrogate(driven(subject.block, bits()), {},
                                                      {.block = "plant", .candidate = subject.candidate}, m_blocks);
            QVERIFY2(result.metTarget && result.obstacle.empty(), name.c_str());
            saveSurrogate(result, path(name));
        }
    }

    void answersInputsLikeThoseSeen_data() { addSubjects(); }
    void answersInputsLikeThoseSeen()
    {
        QFETCH(QString, subject);
        QFETCH(bool, inLoop);
        Random random(1);
        for (const int length : {9, 9, 180}) {
            const Assessment run = compared(subject.toStdString(), bits(randomWord(length, random)), inLoop);
            QVERIFY2(run.inEnvelope, run.outside.c_str());
            QVERIFY(run.outputs.at(0).maxError < target);
        }
    }

    void isRightOrHandsBackOnOtherInputs_data() { addSubjects(); }
    void isRightOrHandsBackOnOtherInputs()
    {
        QFETCH(QString, subject);
        QFETCH(bool, inLoop);
        const double resonance = subjects.at(subject.toStdString()).resonance;
        Random random(2);
        int wrongRuns = 0;
        for (int round = 0; round < 2; ++round) {
            const double quick = random.logUniform(0.05, 1);
            const double slow = random.logUniform(0.002, 0.2);
            const std::map<std::string, Drive> drives{
                {"larger", bits(randomWord(9, random), 3, 0.05, random.uniform(1.05, 3))},
                {"smaller", bits(randomWord(9, random), 3, 0.05, random.uniform(0.3, 0.9))},
                {"faster", bits(randomWord(60, random), quick, quick / 20)},
                {"slow edges", bits(randomWord(9, random), 3, random.uniform(0.5, 3))},
                {"very slow", sine(slow, 0.5, 10 / slow)},
                {"long rests", bits("011", random.logUniform(2e4, 1e5))},
                {"resonant", sine(resonance * random.uniform(0.995, 1.005), random.uniform(0.3, 0.5), 30)},
            };
            for (const auto& [kind, drive] : drives) {
                // It rings for every step of such a run.
                if (subject == "ringing" && drive.stop > 1000)
                    continue;
                const Assessment run = compared(subject.toStdString(), drive, inLoop);
                const bool wrong = run.outputs.at(0).maxError > 2 * target;
                QVERIFY2(!wrong || !run.inEnvelope, (kind + ": " + std::to_string(run.outputs[0].maxError)).c_str());
                wrongRuns += wrong ? 1 : 0;
            }
        }
        // The other two are good enough to extrapolate. For these, the envelope must have been needed.
        if (subject == "wordsOnly" || subject == "ringing" || subject == "drifting")
            QVERIFY(wrongRuns > 0);
    }

    void namesWhatLeftTheEnvelope()
    {
        // A run is ended by the first sign of trouble, so the limits on pace are shown without the twin.
        Surrogate paceOnly = readSurrogate(path("wordsOnly"));
        paceOnly.envelope.disagreement = {1e3};
        writeSurrogate(paceOnly, path("paceOnly"));
        for (const bool inLoop : {false, true}) {
            const auto says = [&](const char* subject, const Drive& drive, const char* words) {
                return compared(subject, drive, inLoop).outside.find(words) != std::string::npos;
            };
            const auto paceSays = [&](const Drive& drive, const char* words) {
                const RunOptions options{.swaps = {{"plant", path("paceOnly")}}, .samples = 4001};
                const Assessment run = compareDiagram(driven(cubicLag, drive, inLoop), options, m_blocks);
                return run.outside.find(words) != std::string::npos;
            };
            QVERIFY(paceSays(bits("01", 3, 0.05, 0.5), "input \"u\" is 0.5, and stays between its levels"));
            QVERIFY(paceSays(bits("0101", 3, 2), "stays between its levels"));
            // The limit on pace only begins where the twin no longer notices.
            QVERIFY(says("wordsOnly", bits("010101", 0.3), "its independent twin differs"));
            QVERIFY(paceSays(bits("010101", 0.06), "turns back sooner"));
            QVERIFY(says("ringing", sine(20, 0.5, 30), "turns back sooner"));
            QVERIFY(says("drifting", bits("01", 5e4), "the run is longer"));
        }
    }

    void refusesEdgesSteeperThanItsLimit()
    {
        Surrogate surrogate = readSurrogate(path("refined"));
        // Edges of 0.05 s take 5.3 ms for a stride.
        surrogate.envelope.paces.at(0).pace.shortestStride = 0.005;
        writeSurrogate(surrogate, path("gentle"));
        for (const bool inLoop : {false, true}) {
            for (const double rise : {0.05, 0.04, 0.0}) {
                const Diagram diagram = driven(cubicLag, bits("0101", 3, rise), inLoop);
                const Assessment run = compareDiagram(diagram, {.swaps = {{"plant", path("gentle")}}}, m_blocks);
                QVERIFY2((run.outside.find("more steeply") != std::string::npos) == (rise < 0.05),
                         (std::to_string(inLoop) + run.outside).c_str());
            }
        }
    }

    void extendsWithoutForgetting()
    {
        const Drive negative = bits("0110", 3, 0.05, -1);
        QVERIFY(handsBack("refined", negative));
        TrainOptions options{.block = "plant", .candidate = "refined", .extend = path("refined")};
        const TrainResult result = trainSurrogate(driven(cubicLag, negative), {}, options, m_blocks);
        QVERIFY(result.metTarget);
        saveSurrogate(result, path("extended"));
        QVERIFY(!handsBack("extended", negative));
        QVERIFY(!handsBack("extended", bits("1101001")));

        options.extend = path("drifting");
        QVERIFY(messageOf([&] { trainSurrogate(driven(cubicLag, bits()), {}, options, m_blocks); }).find("not fit") !=
                std::string::npos);
    }

    void trainsOnAWordOfZeros()
    {
        const Drive codes{{"codes", "CodeStream", {{"codes", Value::List{0}}, {"width", 1}, {"code_time", 3}}}};
        Diagram coded = driven(cubicLag, codes);
        coded.wires.back().from = {"codes", "b0"};
        for (const Diagram& still : {driven(cubicLag, bits("000000000")), coded}) {
            saveSurrogate(trainSurrogate(still, {}, {.block = "plant", .candidate = "refined"}, m_blocks),
                          path("zeros"));
            QVERIFY(!handsBack("zeros", bits("000000000")));
            QVERIFY(!handsBack("zeros", bits("110100011")));
        }
    }

    void givesUpAtOnceOnChaos()
    {
        // Duffing's two wells, driven so that the motion hops between them.
        const Block wells = plant({{"x", "v"}, {"v", "x - x^3 - 0.3*v + (u - 0.5)"}}, "x");
        const TrainResult result = trainSurrogate(driven(wells, sine(1.2, 0.5, 150)), {}, {.block = "plant"}, m_blocks);
        QVERIFY(!result.metTarget);
        QVERIFY(result.test.outputs.at(0).maxError > 0.2);
        QVERIFY2(result.obstacle.find("chaotic") != std::string::npos, result.obstacle.c_str());
        QCOMPARE(result.candidates.size(), 1U);
    }

    void resumesAfterACancelOrAKill()
    {
        const Diagram diagram = driven(cubicLag, bits());
        const TrainOptions options{.block = "plant", .jobs = 1, .candidate = "refined"};
        const auto resumed = [&] {
            const TrainResult result = trainSurrogate(diagram, {}, options, m_blocks);
            return *result.surrogate == readSurrogate(path("refined")) ? result.cachedRuns : -1;
        };

        useHome("cancelled");
        std::stop_source source;
        const auto stopMidway = [&](double fraction, const std::string&) { fraction > 0.1 && source.request_stop(); };
        QCOMPARE(messageOf([&] {
                     trainSurrogate(diagram, {}, options, m_blocks, {source.get_token(), stopMidway});
                 }),
                 "cancelled");
        QVERIFY(resumed() >= 20);

        useHome("killed");
        writeDiagram(diagram, path("lag.diagram"));
        QProcess process;
        process.start(qEnvironmentVariable("UNDERSTUDY_PROGRAM"),
                      {"train", path("lag.diagram").c_str(), "--block", "plant", "--out", path("never").c_str()});
        const auto hasRuns = [&] {
            std::int64_t runs = 0;
            messageOf([&] {
                runs =
                    Database(path("killed/library.sqlite"), Database::Access::Read).number("SELECT count(*) FROM runs");
            });
            return runs >= 20;
        };
        QVERIFY(QTest::qWaitFor(hasRuns, 120'000));
        process.kill();
        QVERIFY(process.waitForFinished());
        QVERIFY(!std::filesystem::exists(path("never")));
        QVERIFY(resumed() >= 20);
    }

    void keepsASurrogateWithItsOrigin()
    {
        useHome("shelf");
        QVERIFY(shelvedSurrogates().empty());
        const TrainResult result =
            trainSurrogate(driven(cubicLag, bits()), {}, {.block = "plant", .candidate = "cellular"}, m_blocks);
        const std::filesystem::path first = shelve(result, {"old", {}});
        QCOMPARE(shelve(result, {"plant", path("lag.diagram")}), first);
        const std::vector<Shelved> all = shelvedSurrogates();
        QCOMPARE(all.size(), 1U);
        QCOMPARE(all[0].origin.name, "plant");
        QCOMPARE(all[0].origin.source, path("lag.diagram"));
        QCOMPARE(all[0].envelope, result.envelope);
        QVERIFY(readSurrogate(all[0].file) == *result.surrogate);
        unshelve(all[0]);
        QVERIFY(std::filesystem::is_empty(shelfFolder()));
    }

    void saysWhenTrainingHasPaid()
    {
        TrainResult result{.test = {.truthSeconds = 0.75, .surrogateSeconds = 0.25}, .seconds = 10.2};
        QCOMPARE(paybackInWords(result), "It has paid for itself after 21 runs.");
        result.test.surrogateSeconds = 1;
        QVERIFY(paybackInWords(result).starts_with("It never pays"));
        QCOMPARE(estimateInWords(3), "");
        QCOMPARE(estimateInWords(42), "about 40 s");
        QCOMPARE(estimateInWords(250), "about 4 min");
    }
};

QTEST_GUILESS_MAIN(TrustTest)
#include "trust_test.moc"
