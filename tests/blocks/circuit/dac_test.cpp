#include "core/study/compare.h"
#include "core/study/train.h"
#include "tests/support/dac_runs.h"
#include "tests/support/diagrams.h"

#include <QTest>

using namespace understudy;
using namespace understudy::testing;

namespace {

Diagram converter(int bits, const std::vector<int>& codes, const std::string& more = "")
{
    const std::string width = std::to_string(bits);
    std::string lines = R"(in CodeStream {"code_time": "200n", "high": 1.8, "rise": "2n", "codes": )" +
                        codeList(codes) + R"(, "width": )" + width + "}\n";
    lines += R"(dac Dac {"bits": )" + width + more + "} <-";
    for (int bit = 0; bit < bits; ++bit)
        lines += " in.b" + std::to_string(bit);
    return sketch(lines + "\ny Outport <- dac", {{"stop", dacCodeTime * static_cast<double>(codes.size())}});
}

} // namespace

class DacTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;

private slots:
    void initTestCase() { qputenv("UNDERSTUDY_HOME", m_folder.path().toUtf8()); }

    void settlesToEachCode()
    {
        const std::vector<int> codes{5, 0, 7, 3, 4, 1, 6, 2};
        QCOMPARE_LT(settledError(curveOf(run(converter(3, codes)).table), codes, 3), 1e-3);
        const Table lowSupply = run(converter(1, {1, 0}, R"(, "vdd": 1.6)")).table;
        QCOMPARE_LT(settledError(curveOf(lowSupply), {1, 0}, 1, 1.6), 1e-3);
    }

    void agreesWithTheReferenceOnSky130()
    {
        const std::filesystem::path circuits = sharedFolder() / "circuits";
        if (!exists(circuits))
            QSKIP("../shared/circuits is absent");
        qputenv("PDK_ROOT", (circuits / "sky130").c_str());
        constexpr std::size_t count = 12;
        constexpr std::size_t rowsInCode = 40;
        const Table reference = readTable(circuits / "reference/dac4.csv", {"y", "b0", "b1", "b2", "b3"});
        std::vector<int> codes(count);
        for (std::size_t k = 0; k < count * 4; ++k)
            codes[k / 4] |= (reference.columns[1 + k % 4].values[k / 4 * rowsInCode + 20] > 0.9 ? 1 : 0) << k % 4;
        const Table ours = run(converter(4, codes, R"(, "process": "sky130")"), count * rowsInCode + 1).table;
        QCOMPARE_LT(Deviation(curveOf(reference), ours).max, 0.003);
    }

    void refusesTooManyBits()
    {
        QVERIFY(messageOf([] { run(sketch(R"(dac Dac {"bits": 11})")); }).find("10") != std::string::npos);
    }

    void trainingResumesAndHoldsForOtherCodes()
    {
        // A heavy load smooths the glitches, which spares a second round of runs and fits.
        const Diagram diagram = converter(3, {1, 6, 3, 4, 0, 7, 2, 5, 4, 1}, R"(, "cload": "10p")");
        const TrainOptions options{.block = "dac"};
        std::stop_source source;
        std::atomic<double> estimate = 0;
        Progress cancelling{source.get_token(), [&](double fraction, const std::string&) {
                                if (fraction > 0.1)
                                    source.request_stop();
                            }};
        cancelling.onEstimate = [&](double seconds) { estimate = seconds; };
        const std::string message =
            messageOf([&] { trainSurrogate(diagram, {}, options, standardBlocks(), cancelling); });
        QVERIFY2(message.ends_with("cancelled"), message.c_str());
        QCOMPARE_GT(estimate.load(), 0);

        const TrainResult result = trainSurrogate(diagram, {}, options, standardBlocks());
        QVERIFY(result.metTarget && result.cachedRuns > 0 && result.cachedRuns < result.truthRuns);
        const std::filesystem::path file = m_folder.filePath("dac.surrogate").toStdString();
        saveSurrogate(result, file);

        const std::vector<int> codes{3, 4, 3, 7, 0, 7, 6, 2, 0, 5};
        RunOptions swapped{.sets = {{"in.codes", codeList(codes)}}, .swaps = {{"dac", file}}};
        const RunResult ours = runDiagram(diagram, swapped, standardBlocks());
        QVERIFY(ours.fellBack.empty());
        const Circuit circuit = dacCircuit(cmosProcess("generic"), {.bits = 3, .cload = 10e-12});
        const Deviation error(curveOf(ours.table), runDacInNgspice(circuit, codes, "reltol=1e-5", "0.5n").table);
        QCOMPARE_LT(error.rms, options.target / 10);
        QCOMPARE_LT(error.max, options.target);

        // It was taught no other levels and no slow edges.
        for (const auto& unlike : {std::pair("in.high", "1.1"), std::pair("in.rise", "80n")}) {
            swapped.sets = {unlike};
            QCOMPARE(runDiagram(diagram, swapped, standardBlocks()).fellBack.size(), 1U);
        }
    }
};

QTEST_GUILESS_MAIN(DacTest)
#include "dac_test.moc"
