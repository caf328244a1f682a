#include "blocks/library.h"
#include "core/diagram/diagram_file.h"
#include "core/select/weights.h"
#include "core/store/database.h"
#include "core/store/files.h"
#include "core/study/compare.h"
#include "core/study/train.h"
#include "core/surrogate/surrogate.h"

#include <QTemporaryDir>
#include <QTest>

using namespace understudy;

namespace {

/// Bits into `plant`, a subsystem with x′ = `rate` and y = `output`, both over u and x.
Diagram plantDiagram(const std::string& rate, const std::string& output = "x")
{
    const auto function = [](const std::string& name, const std::string& expression) {
        return Block{name, "Function", {{"inputs", Value::List{"u", "x"}}, {"expression", expression}}};
    };
    const auto inner = std::make_shared<const Diagram>(Diagram{
        .parameters = {{"k", 1}},
        .blocks =
            {{"u", "Inport"}, function("rate", rate), {"x", "Integrator"}, function("out", output), {"y", "Outport"}},
        .wires = {{{"u", "y"}, {"rate", "u"}},
                  {{"x", "y"}, {"rate", "x"}},
                  {{"rate", "y"}, {"x", "u"}},
                  {{"u", "y"}, {"out", "u"}},
                  {{"x", "y"}, {"out", "x"}},
                  {{"out", "y"}, {"y", "u"}}}});
    return {.simulation = {{"stop", 27}},
            .blocks = {{"in", "BitStream", {{"bits", "010011010"}, {"bit_time", 3}, {"rise", 0.05}}},
                       {"plant", "Subsystem", {{"diagram", inner}}},
                       {"y", "Outport"}},
            .wires = {{{"in", "y"}, {"plant", "u"}}, {{"plant", "y"}, {"y", "u"}}}};
}

const std::string cubicLag = "k*(2*u - x - x^3)";

template <typename Call>
std::string failureOf(Call call)
{
    try {
        call();
    } catch (const Error& error) {
        return error.what();
    }
    return "no error";
}

} // namespace

#define VERIFY_FAILS(call, words)                                                                                      \
    do {                                                                                                               \
        const std::string message = failureOf([&] { call; });                                                          \
        QVERIFY2(message.find(words) != std::string::npos, message.c_str());                                           \
    } while (false)

class TrainTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;
    const Registry& m_blocks = standardBlocks();
    Diagram m_diagram = plantDiagram(cubicLag);
    TrainResult m_result;
    RunOptions m_swapped;

    std::filesystem::path path(const char* name) const { return m_folder.filePath(name).toStdString(); }

    RunOptions swappedWith(const std::string& name, const std::string& value) const
    {
        RunOptions options = m_swapped;
        options.sets = {{name, value}};
        return options;
    }

    /// The block under proportional control, with the bits as its target.
    static Diagram inLoop(Diagram diagram, const std::string& block, const std::string& source, const std::string& law)
    {
        diagram.blocks.push_back({"law", "Function", {{"inputs", Value::List{"r", "m"}}, {"expression", law}}});
        diagram.wires[0] = {{source, "y"}, {"law", "r"}};
        diagram.wires.push_back({{block, "y"}, {"law", "m"}});
        diagram.wires.push_back({{"law", "y"}, {block, "u"}});
        return diagram;
    }

private slots:
    void initTestCase()
    {
        qputenv("UNDERSTUDY_HOME", m_folder.path().toUtf8());
        m_result = trainSurrogate(m_diagram, {}, {.block = "plant", .jobs = 2}, m_blocks);
        saveSurrogate(m_result, path("plant.surrogate"));
        m_swapped.swaps = {{"plant", path("plant.surrogate")}};
    }

    void reportsItsTest()
    {
        QVERIFY(m_result.metTarget && m_result.test.inEnvelope);
        QVERIFY(m_result.test.outputs.at(0).maxError < 0.003);
        QCOMPARE(m_result.test.errors.size(), 32U);
        QCOMPARE(m_result.candidates.size(), candidateNames().size());
        QCOMPARE(std::ranges::count(m_result.candidates, true, &CandidateScore::chosen), 1);
        QVERIFY(std::ranges::find(m_result.candidates, "linear", &CandidateScore::name)->maxError > 0.02);
        QCOMPARE(m_result.cachedRuns, 0);
    }

    void oneSeedGivesOneSurrogate()
    {
        const TrainResult again = trainSurrogate(m_diagram, {}, {.block = "plant", .jobs = 3}, m_blocks);
        QCOMPARE(again.cachedRuns, again.truthRuns);
        QVERIFY(*again.surrogate == *m_result.surrogate);
    }

    void otherSelectorWeightsGetRunsOfTheirOwn()
    {
        const auto other = std::make_shared<Selector>(*shippedSelector());
        other->of(ProblemClass::Product).perceptrons[0].bias += 1;
        useSelector(other);
        const TrainResult again = trainSurrogate(m_diagram, {}, {.block = "plant"}, m_blocks);
        useSelector(shippedSelector());
        QCOMPARE(again.cachedRuns, 0);
    }

    void followsOtherWords()
    {
        for (const char* bits : {"111000101", "100000001", "101010101"}) {
            const Assessment compared = compareDiagram(m_diagram, swappedWith("in.bits", bits), m_blocks);
            QVERIFY(compared.inEnvelope);
            QVERIFY(compared.outputs.at(0).maxError < 0.003 && compared.outputs.at(0).nrmse < 0.001);
        }
    }

    void judgesAFlatRunByTheTrainedRange()
    {
        const Assessment compared = compareDiagram(m_diagram, swappedWith("in.bits", "0"), m_blocks);
        QCOMPARE(compared.outputs.at(0).range, m_result.test.outputs.at(0).range);
    }

    void runsInAFeedbackLoop()
    {
        const Assessment compared =
            compareDiagram(inLoop(m_diagram, "plant", "in", "0.4 + 0.5*(r - m)"), m_swapped, m_blocks);
        QVERIFY2(compared.inEnvelope, compared.outside.c_str());
        QVERIFY(compared.outputs.at(0).maxError < 0.005);
        QVERIFY(!compareDiagram(inLoop(m_diagram, "plant", "in", "5*(r - m)"), m_swapped, m_blocks).inEnvelope);
    }

    void handsBackOutsideItsEnvelope()
    {
        const RunOptions high = swappedWith("in.high", "3");
        const RunResult handedBack = runDiagram(m_diagram, high, m_blocks);
        QCOMPARE(handedBack.fellBack, std::vector<std::string>{"plant"});
        QCOMPARE(handedBack.table.columns[0].values,
                 runDiagram(m_diagram, {high.sets}, m_blocks).table.columns[0].values);
        const Assessment compared = compareDiagram(m_diagram, high, m_blocks);
        QVERIFY(!compared.inEnvelope && compared.outputs.at(0).maxError > 0);
    }

    void aSurrogateBlockStopsUnlessItMayExtrapolate()
    {
        Diagram diagram = m_diagram;
        diagram.blocks[1] = {"plant", "Surrogate", {{"file", path("plant.surrogate").string()}}};
        VERIFY_FAILS(runDiagram(diagram, {{{"in.high", "3"}}}, m_blocks), "input \"u\" is");
        diagram.blocks[1].params.set("extrapolate", true);
        QVERIFY(std::ranges::max(runDiagram(diagram, {{{"in.high", "3"}}}, m_blocks).table.columns[0].values) > 1.1);
    }

    void refusesAStaleSwap()
    {
        VERIFY_FAILS(runDiagram(m_diagram, swappedWith("plant.k", "2"), m_blocks), "does not fit");
        VERIFY_FAILS(runDiagram(plantDiagram("k*(2*u - x)"), m_swapped, m_blocks), "does not fit");
    }

    void learnsDirectFeedthrough()
    {
        const TrainResult result =
            trainSurrogate(plantDiagram(cubicLag, "x + 0.5*u*u"), {}, {.block = "plant"}, m_blocks);
        QVERIFY(result.test.outputs.at(0).maxError < 0.005);
    }

    void thePublishedReservoirKnowsItsLimits()
    {
        const TrainResult result = trainSurrogate(m_diagram, {}, {.block = "plant", .candidate = "cellular"}, m_blocks);
        QVERIFY(result.metTarget && result.surrogate->description.starts_with("cellular"));
        saveSurrogate(result, path("cellular.surrogate"));
        RunOptions options{.swaps = {{"plant", path("cellular.surrogate")}}};
        QVERIFY(runDiagram(m_diagram, options, m_blocks).fellBack.empty());
        options.sets = {{"in.high", "0.5"}};
        QCOMPARE(runDiagram(m_diagram, options, m_blocks).fellBack.size(), 1U);
    }

    void saysWhenItMissesTheTarget()
    {
        QVERIFY(!trainSurrogate(m_diagram, {}, {.block = "plant", .candidate = "linear"}, m_blocks).metTarget);
    }

    void canBeCancelledWhileItFits()
    {
        std::stop_source source;
        const Progress progress{source.get_token(), [&](double, const std::string& stage) {
                                    if (stage == "Fitting")
                                        source.request_stop();
                                }};
        VERIFY_FAILS(trainSurrogate(m_diagram, {}, {.block = "plant"}, m_blocks, progress), "cancelled");
    }

    void refusesWhatItCannotTrain()
    {
        VERIFY_FAILS(trainSurrogate(m_diagram, {}, {.block = "plan"}, m_blocks), "plan");
        VERIFY_FAILS(trainSurrogate(m_diagram, {}, {.block = "y"}, m_blocks), "no outputs");
        VERIFY_FAILS(trainSurrogate(m_diagram, {}, {.block = "plant", .target = 0}, m_blocks), "target");
        VERIFY_FAILS(trainSurrogate(m_diagram, {{{"in.high", "0"}}}, {.block = "plant"}, m_blocks), "never change");
        VERIFY_FAILS(compareDiagram(m_diagram, {}, m_blocks), "nothing to compare");
    }

    void checksItsFile()
    {
        const std::filesystem::path file = path("copy.surrogate");
        saveSurrogate(m_result, file);
        QVERIFY(readSurrogate(file) == *m_result.surrogate);
        Database(file, Database::Access::Write).run("UPDATE parts SET value = 'v' WHERE name = 'input 0'");
        VERIFY_FAILS(readSurrogate(file), "damaged");
        Database(file, Database::Access::Write).run("PRAGMA user_version = " + std::to_string(surrogateFormat + 1));
        VERIFY_FAILS(readSurrogate(file), "newer version");
        std::filesystem::resize_file(file, 5000);
        VERIFY_FAILS(readSurrogate(file), "damaged");
        writeFile(file, "time,y\n0,1\n");
        VERIFY_FAILS(readSurrogate(file), "is no surrogate");
        VERIFY_FAILS(readSurrogate(path("absent.surrogate")), "cannot be read");
    }

    void learnsTheExampleInverter()
    {
        const Diagram example =
            readDiagram(qgetenv("UNDERSTUDY_SOURCE").toStdString() + "/resources/examples/inverter.diagram");
        saveSurrogate(trainSurrogate(example, {}, {.block = "inverter"}, m_blocks), path("inverter.surrogate"));
        const RunOptions options{{{"bits.bits", "110100011"}}, {{"inverter", path("inverter.surrogate")}}};
        const Assessment compared = compareDiagram(example, options, m_blocks);
        QVERIFY(compared.inEnvelope);
        QVERIFY(compared.outputs.at(0).nrmse < 0.001 && compared.outputs.at(0).maxError < 0.005);

        // In a loop too it starts settled, here at an input between the levels that it saw.
        const Assessment looped =
            compareDiagram(inLoop(example, "inverter", "bits", "0.4 + 0.5*r + 0.1*m"), options, m_blocks);
        QVERIFY2(looped.inEnvelope, looped.outside.c_str());
        QVERIFY(looped.outputs.at(0).maxError < 0.01);
    }
};

QTEST_GUILESS_MAIN(TrainTest)
#include "train_test.moc"
