#include "blocks/library.h"
#include "core/diagram/block_params.h"
#include "core/diagram/diagram_file.h"
#include "core/study/run.h"
#include "tests/support/circuit_runs.h"

#include <QTest>

using namespace understudy;
using namespace understudy::testing;

namespace {

RunResult runHeldAt(const std::string& level, const std::vector<std::pair<std::string, std::string>>& sets = {})
{
    const Diagram diagram = parseDiagram(R"({"format": 1,
        "blocks": [{"name": "in", "type": "Constant"}, {"name": "gate", "type": "Inverter"}, {"name": "y", "type": "Outport"}],
        "wires": [["in.y", "gate.u"], ["gate.y", "y.u"]]})");
    RunOptions options{.sets = sets};
    options.sets.emplace_back("in.value", level);
    return runDiagram(diagram, options, standardBlocks());
}

Identity sky130Identity(const QTemporaryDir& root, std::string_view library)
{
    const std::filesystem::path folder = root.filePath("sky130A/libs.tech/ngspice").toStdString();
    create_directories(folder);
    writeFile(folder / "sky130.lib.spice", library);
    qputenv("PDK_ROOT", root.path().toUtf8());
    const Block block{"gate", "Inverter", {{"process", "sky130"}}};
    return identityOf({block, *standardBlocks().find("Inverter"), ParameterScope({}, {})});
}

} // namespace

class InverterTest : public QObject {
    Q_OBJECT

private slots:
    void startsSettledAtEitherRail()
    {
        QCOMPARE_LT(std::abs(runHeldAt("0", {{"gate.vdd", "1.2"}}).table.columns[0].values.front() - 1.2), 1e-4);
        QCOMPARE_LT(std::abs(runHeldAt("1.8").table.columns[0].values.back()), 1e-4);
    }

    void refusesWhatItCannotBuild_data()
    {
        QTest::addColumn<QString>("value");
        QTest::addColumn<QString>("cause");
        QTest::newRow("gate.wn") << "1u"
                                 << "wn is in µm";
        QTest::newRow("gate.cload") << "-1p"
                                    << "cload must not be negative";
        QTest::newRow("gate.process") << "sky130"
                                      << "PDK_ROOT";
    }

    void refusesWhatItCannotBuild()
    {
        QFETCH(QString, value);
        QFETCH(QString, cause);
        qunsetenv("PDK_ROOT");
        try {
            runHeldAt("0", {{QTest::currentDataTag(), value.toStdString()}});
            QFAIL("it ran");
        } catch (const Error& error) {
            QCOMPARE(error.place().block, "gate");
            QVERIFY2(QString(error.what()).contains(cause), error.what());
        }
    }

    void isIdentifiedByItsModelCards()
    {
        const Identity first = sky130Identity(QTemporaryDir(), ".lib tt\n.param a=1 b=2\n.endl");
        QVERIFY(first == sky130Identity(QTemporaryDir(), "* moved\n.lib tt\n.PARAM a=1\n+ b=2 ; same\n.endl"));
        QVERIFY(first != sky130Identity(QTemporaryDir(), ".lib tt\n.param a=1 b=3\n.endl"));
    }

    void matchesTheReferenceDiagrams_data()
    {
        QTest::addColumn<QString>("name");
        for (const char* name : {"inverter", "inverter_fast", "inverter_analog", "inverter_ring"})
            QTest::newRow(name) << name;
    }

    void matchesTheReferenceDiagrams()
    {
        QFETCH(QString, name);
        const std::string stem = (sharedFolder() / "cases/surrogate" / name.toStdString()).string();
        if (!std::filesystem::exists(stem + ".csv"))
            QSKIP("the Sky130 models and reference results are not in ../shared");
        qputenv("PDK_ROOT", (sharedFolder() / "circuits/sky130").c_str());
        const Table truth = readTable(stem + ".csv", {"y"});
        const Table result =
            runDiagram(readDiagram(stem + ".diagram"), {.samples = std::ssize(truth.time)}, standardBlocks()).table;
        const Deviation deviation(Waveform::throughPoints(result.time, result.columns[0].values), truth);
        QCOMPARE_LE(deviation.rms, 5e-4);
        QCOMPARE_LE(deviation.max, 5e-3);
    }
};

QTEST_GUILESS_MAIN(InverterTest)
#include "inverter_test.moc"
