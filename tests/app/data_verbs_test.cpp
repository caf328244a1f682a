#include "core/store/table_file.h"
#include "tests/support/diagrams.h"
#include "tests/support/measurements.h"
#include "tests/support/program.h"

#include <QDir>
#include <QRegularExpression>
#include <QTemporaryDir>
#include <QTest>

#include <span>

using namespace understudy;
using namespace understudy::testing;

namespace {

Finished command(const QString& line)
{
    return execute(programPath(), QProcess::splitCommand(line));
}

Fields report(const QString& line)
{
    return printedObject(command(line + " --json"));
}

double errorIn(const Fields& fields, const std::string& output, const std::string& kind = "rmse")
{
    return numberIn(*fields.find("outputs")->fields()->find(output)->fields(), kind);
}

QByteArray bytesOf(const QString& name)
{
    QFile file(name);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

/// Adds `offset` to `y` in rows [first, end).
Table shifted(Table table, std::size_t first, std::size_t end, double offset)
{
    for (std::size_t row = first; row < end; ++row)
        table.columns[2].values[row] += offset;
    return table;
}

} // namespace

class DataVerbsTest : public QObject {
    Q_OBJECT
    static constexpr double noise = 0.01;
    QTemporaryDir m_folder;
    const Table m_noisy = measure(heater(), {.unevenness = 0.6, .noise = noise});
    const Table m_other = measure(heater({0.05, 0.7}), {.rows = 300, .gap = 0.3, .seed = 2});
    Fields m_trained;

private Q_SLOTS:
    void initTestCase()
    {
        QDir::setCurrent(m_folder.path());
        writeTable(m_noisy, "noisy.csv");
        writeTable(m_other, "other.csv");
        m_trained = report("train --data noisy.csv --inputs U --outputs y --out heater.surrogate --jobs 1");
    }

    void seesThroughNoiseJumpsAndUnevenRows()
    {
        QVERIFY(errorIn(m_trained, "y") > 0.7 * noise);
        QVERIFY(errorIn(m_trained, "y") < 2 * noise);
        for (const char* field : {"seconds", "truth_seconds", "fit_seconds", "surrogate_seconds", "speedup"})
            QVERIFY(numberIn(m_trained, field) > 0);
        const Fields compared = report("compare --data other.csv --surrogate heater.surrogate --skip 30 --plot p.png");
        QVERIFY(errorIn(compared, "y") < noise);
        QVERIFY(bytesOf("p.png").startsWith("\x89PNG"));
        const auto [low, high] = std::ranges::minmax(std::span(m_other.columns[2].values).subspan(30));
        QCOMPARE(errorIn(compared, "y", "nrmse"), errorIn(compared, "y") / (high - low));
    }

    void usesOnlyTheSkippedOutputs()
    {
        const QString with = " --surrogate heater.surrogate";
        const double settled = errorIn(report("compare --data other.csv --skip 10" + with), "y");
        QVERIFY(errorIn(report("compare --data other.csv" + with), "y") > 4 * settled);
        writeTable(shifted(m_other, 10, m_other.time.size(), 5), "shifted.csv");
        QVERIFY(std::abs(errorIn(report("compare --data shifted.csv --skip 10" + with), "y") - 5) < settled);
    }

    void saysWhenATableLeavesTheEnvelope()
    {
        QCOMPARE(*report("compare --data noisy.csv --surrogate heater.surrogate").find("in_envelope"), Value(true));
        Table beyond = m_other;
        beyond.columns[0].values[100] = 1.5;
        writeTable(beyond, "beyond.csv");
        QCOMPARE(*report("compare --data beyond.csv --surrogate heater.surrogate").find("in_envelope"), Value(false));
    }

    void recordsLikeItsOwnStayInTheEnvelope()
    {
        writeTable(measure(heater(), {.rows = 500, .unevenness = 0.6, .noise = 0.03}), "rough.csv");
        report("train --data rough.csv --inputs u --outputs y --out rough.surrogate");
        // These take the output up to 0.86, where the table to learn from ends at 0.66.
        for (const std::uint64_t seed : {2, 6, 8}) {
            writeTable(measure(heater(), {.rows = 2000, .gap = 0.25, .seed = seed}), "like.csv");
            const Fields compared = report("compare --data like.csv --surrogate rough.surrogate --skip 50");
            QVERIFY(errorIn(compared, "y", "nrmse") < 0.03);
            QCOMPARE(*compared.find("in_envelope"), Value(true));
        }
    }

    void anOverflowThatWasNeverMeasuredLeavesTheEnvelope()
    {
        const Plant tank{[](const Pair& x, const Pair& u) {
                             return Pair{(u[0] - x[0]) / 10, 0};
                         },
                         [](const Pair& x, const Pair&) {
                             return Pair{std::min(x[0], 0.7), 0};
                         },
                         {0.5, 0}};
        writeTable(measure(tank, {.hold = 1.5, .noise = 0.003}), "brisk.csv");
        report("train --data brisk.csv --inputs u --outputs y --out tank.surrogate");
        // The same levels, held for longer.
        writeTable(measure(tank, {.rows = 2000, .hold = 40}), "slow.csv");
        const Fields compared = report("compare --data slow.csv --surrogate tank.surrogate --skip 10");
        QVERIFY(errorIn(compared, "y", "max_error") > 0.1);
        QCOMPARE(*compared.find("in_envelope"), Value(false));
    }

    void neitherFitsNorChoosesByTheTestRows()
    {
        const std::size_t rows = m_noisy.time.size();
        writeTable(shifted(m_noisy, rows * 19 / 20, rows, 3), "spoilt.csv");
        const Fields spoilt =
            report("train --data spoilt.csv --inputs u --outputs y --out s.surrogate --accept --jobs 2");
        QCOMPARE(*spoilt.find("candidates"), *m_trained.find("candidates"));
        QVERIFY(std::abs(errorIn(spoilt, "y") - 1.5) < 0.05);
        QCOMPARE(*spoilt.find("met_target"), Value(false));
        QVERIFY(QFile::exists("s.surrogate"));
    }

    void runsAsABlockThatStartsSettled()
    {
        const auto driven = [](const std::string& after) {
            return run(sketch(R"(s Step {"time": 5, "before": 0.4, "after": )" + after + R"(}
                                 m Surrogate {"file": "heater.surrogate"} <- s
                                 y Outport <- m)",
                              {{"stop", 30}}));
        };
        const auto exact = [](double t) {
            const double s = std::max(0.0, t - 5);
            return 0.64 - 0.48 * (2 * std::exp(-s / 4) - std::exp(-s / 2));
        };
        QVERIFY(worstError(driven("0.8").table, 0, exact) < 0.025);
        QVERIFY(messageOf([&] { driven("2"); }).find("input \"U\" is 2, outside") != std::string::npos);
    }

    void runsInALoop()
    {
        const RunResult result = run(sketch(R"(goal Constant {"value": 0.49}
                                               e Sum {"signs": "+-"} <- goal m
                                               k Gain {"k": 0.05} <- e
                                               u Integrator {"x0": 0.4} <- k
                                               m Surrogate {"file": "heater.surrogate"} <- u
                                               y Outport <- m
                                               drive Outport <- u)",
                                            {{"stop", 200}}));
        QVERIFY(std::abs(result.table.columns[0].values.front() - 0.16) < 0.025);
        QVERIFY(std::abs(result.table.columns[1].values.back() - 0.7) < 0.02);
    }

    void learnsSeveralInputsAndOutputsFromSeveralTables()
    {
        Plant mixer{[](const Pair& x, const Pair& u) {
                        return Pair{x[1], u[0] - u[1] - x[0] - 0.4 * x[1]};
                    },
                    [](const Pair& x, const Pair& u) {
                        return Pair{x[0], 100 * x[1] + 50 * u[1]};
                    }};
        for (std::uint64_t k = 0; k < 3; ++k) {
            mixer.start = {0.5 * static_cast<double>(k) - 0.5, 0.3};
            Table table = measure(mixer, {.rows = 150, .gap = 0.3, .hold = 3, .seed = k});
            table.columns[3].name = "z.out";
            writeTable(table, "mixer" + std::to_string(k) + ".csv");
        }
        report("train --data mixer0.csv mixer1.csv --inputs u,v --outputs y,z.out --out mixer.surrogate --jobs 1");
        const Fields compared = report("compare --data mixer2.csv --surrogate mixer.surrogate --skip 10");
        QVERIFY(errorIn(compared, "y", "nrmse") < 1e-3);
        QVERIFY(errorIn(compared, "z.out", "nrmse") < 1e-3);
    }

    void fitsALongCleanTableClosely()
    {
        writeTable(measure(heater(), {.rows = 60'000, .gap = 0.01}), "long.csv");
        const Fields trained = report("train --data long.csv --inputs u --outputs y --out long.surrogate --jobs 1");
        QCOMPARE(*trained.find("refitted"), Value(false));
        QVERIFY(errorIn(report("compare --data other.csv --surrogate long.surrogate --skip 30"), "y", "nrmse") < 2e-3);
    }

    void failsWhenARandomColumnIsLeftOut()
    {
        Plant plant = heater();
        plant.outputs = [](const Pair& x, const Pair& u) { return Pair{0.3 * x[1] + u[1], 0}; };
        writeTable(measure(plant, {.rows = 300, .hold = 1.5}), "hidden.csv");
        const Finished failed =
            command("train --data hidden.csv --inputs u --outputs y --out h.surrogate --plot h.png");
        QCOMPARE(failed.status, 1);
        // The column that is left out has a standard deviation of 0.29.
        QVERIFY2(QString::fromStdString(failed.err)
                     .contains(QRegularExpression("target of 10 %.*\"y\" is \\d\\d.*RMS error 0\\.[23]")),
                 failed.err.c_str());
        QVERIFY(!QFile::exists("h.surrogate") && !QFile::exists("h.png"));
        const Fields whole = report("train --data hidden.csv --inputs u,v --outputs y --out h.surrogate");
        QVERIFY(errorIn(whole, "y", "nrmse") < 0.01);
    }

    void refuses_data()
    {
        QTest::addColumn<QString>("line");
        QTest::addColumn<int>("status");
        QTest::addColumn<QString>("cause");
        writeTable(measure(heater(), {.rows = 12, .hold = 1e9}), "short.csv");
        writeTable(measure(heater(), {.rows = 40, .hold = 1e9}), "still.csv");
        const QString train = "train --out x.surrogate --data ";
        QTest::newRow("unknown column") << train + "noisy.csv --inputs w --outputs y" << 1 << "\"w\"";
        QTest::newRow("column twice") << train + "noisy.csv --inputs u,Y --outputs y" << 1 << "twice";
        QTest::newRow("table twice") << train + "noisy.csv ./noisy.csv --inputs u --outputs y" << 1 << "twice";
        QTest::newRow("few rows") << train + "short.csv --inputs u --outputs y" << 1 << "short.csv: has 12 rows";
        QTest::newRow("constant output") << train + "still.csv --inputs u --outputs v" << 1 << "never changes";
        QTest::newRow("no outputs") << train + "noisy.csv --inputs u" << 2 << "--outputs";
        QTest::newRow("also a block") << train + "noisy.csv --inputs u --outputs y --block b" << 2 << "block";
        QTest::newRow("over its table") << "train --data noisy.csv --inputs u --outputs y --out noisy.csv" << 1
                                        << "uses";
        for (const char* option : {"--stop 3", "--set a=1", "--swap a=b", "--samples 1001", "--input noisy.csv",
                                   "--method bdf", "--rtol 1m", "--extend heater.surrogate"}) {
            const QString name = QString(option).section(' ', 0, 0);
            QTest::addRow("train %s", option) << train + "noisy.csv --inputs u --outputs y " + option << 2 << name;
            if (name != "--extend")
                QTest::addRow("compare %s", option)
                    << QString("compare --data other.csv --surrogate heater.surrogate ") + option << 2 << name;
        }
        QTest::newRow("skip in a diagram") << "compare a.diagram --skip 0" << 2 << "--skip";
        QTest::newRow("no surrogate") << "compare --data other.csv" << 2 << "--surrogate";
        QTest::newRow("all skipped") << "compare --data short.csv --surrogate heater.surrogate --skip 12" << 1
                                     << "none";
    }

    void refuses()
    {
        QFETCH(QString, line);
        QFETCH(QString, cause);
        const Finished finished = command(line);
        QTEST(finished.status, "status");
        QVERIFY2(QString::fromStdString(finished.err).contains(cause), finished.err.c_str());
    }
};

QTEST_GUILESS_MAIN(DataVerbsTest)
#include "data_verbs_test.moc"
