// The 7-bit Sky130 DAC from end to end: the program itself on the shared case, against the ngspice program.
// Arguments: the seeds to train with (1 if there are none). The library is UNDERSTUDY_HOME's, or else a new one.
#include "core/base/stopwatch.h"
#include "tests/support/dac_runs.h"
#include "tests/support/program.h"

#include <sys/resource.h>

#include <cstdio>
#include <random>

using namespace understudy;
using namespace understudy::testing;

namespace {

constexpr int bits = 7;
constexpr std::size_t codeCount = 64;

struct Run {
    Table table;
    double seconds = 0;
};

Run runCase(const QTemporaryDir& folder, const QStringList& options)
{
    const QString out = folder.filePath("result.csv");
    const Fields report = reportOf(
        QStringList{"run", sharedPath("cases/surrogate/dac.diagram"), "--samples", "2561", "--out", out} + options);
    if (const Value* fellBack = report.find("fell_back"); fellBack && !fellBack->list()->empty())
        throw Error("the surrogate handed back");
    return {readTable(out.toStdString(), {"y"}), numberIn(report, "seconds")};
}

std::vector<int> codesOfCase(const Table& truth)
{
    std::vector<int> codes(codeCount);
    const Waveform y = curveOf(truth);
    for (std::size_t k = 0; k < codeCount; ++k)
        codes[k] =
            static_cast<int>(std::lround(y.at((static_cast<double>(k) + 0.99) * dacCodeTime) / 1.8 * (1 << bits)));
    return codes;
}

/// The largest difference just before the next code, in steps of the lowest bit.
double settledDifference(const Table& run, const Table& truth)
{
    const Waveform own = curveOf(run);
    const Waveform real = curveOf(truth);
    double worst = 0;
    for (std::size_t k = 0; k < codeCount; ++k) {
        const double time = (static_cast<double>(k) + 0.975) * dacCodeTime;
        worst = std::max(worst, std::abs(own.at(time) - real.at(time)) / 1.8 * (1 << bits));
    }
    return worst;
}

/// The largest swings and longest carries, then random codes.
std::vector<int> otherCodes()
{
    std::vector<int> codes{0, 127, 0, 63, 64, 63, 0, 64, 127, 63, 31, 32, 95, 96, 85, 42, 1, 126, 0, 85};
    std::mt19937 random(1);
    while (codes.size() < codeCount)
        codes.push_back(static_cast<int>(random() % (1 << bits)));
    return codes;
}

} // namespace

int main(int argc, char** argv)
try {
    if (!QFile::exists(sharedPath("cases"))) {
        std::puts("The DAC benchmark is skipped: ../shared/cases is absent.");
        return 0;
    }
    const QTemporaryDir folder;
    qputenv("PDK_ROOT", sharedPath("circuits/sky130").toUtf8());
    if (!qEnvironmentVariableIsSet("UNDERSTUDY_HOME"))
        qputenv("UNDERSTUDY_HOME", folder.path().toUtf8());
    const Table truth = readTable(sharedPath("cases/surrogate/dac.csv").toStdString(), {"y"});
    const std::vector<int> codes = codesOfCase(truth);
    const Circuit circuit = dacCircuit(cmosProcess("sky130"), {.bits = bits});
    const auto inNgspice = [&](const std::vector<int>& some) {
        return runDacInNgspice(circuit, some, "reltol=1e-4 trtol=1");
    };

    const Run real = runCase(folder, {});
    const Deviation realError(curveOf(real.table), truth);
    std::printf("The real block: %.3f / %.2f %% in %.1f s; ngspice takes %.1f s.\n\n", 100 * realError.rms,
                100 * realError.max, real.seconds, inNgspice(codes).seconds);
    const Table otherTruth = inNgspice(otherCodes()).table;

    std::puts("| seed | the case: nrmse / max | other codes | settled | swapped run | speed-up | training |\n"
              "|---|---|---|---|---|---|---|");
    const QString file = folder.filePath("dac.surrogate");
    for (const QString& seed : argc > 1 ? QStringList(argv + 1, argv + argc) : QStringList{"1"}) {
        const Stopwatch training;
        reportOf({"train", sharedPath("cases/surrogate/dac.diagram"), "--block", "dac", "--out", file, "--seed", seed});
        const double trainSeconds = training.seconds();
        const QStringList swap{"--swap", "dac=" + file};
        Run own = runCase(folder, swap);
        for (int repeat = 0; repeat < 10; ++repeat)
            own.seconds = std::min(own.seconds, runCase(folder, swap).seconds);
        const Run other = runCase(folder, swap + QStringList{"--set", ("in.codes=" + codeList(otherCodes())).c_str()});
        const Deviation ownError(curveOf(own.table), truth);
        const Deviation otherError(curveOf(other.table), otherTruth);
        const double settled =
            std::max(settledDifference(own.table, truth), settledDifference(other.table, otherTruth));
        std::printf("| %s | %.3f / %.2f %% | %.3f / %.2f %% | %.2f LSB | %.2f ms | %.0f× | %.0f s |\n",
                    qPrintable(seed), 100 * ownError.rms, 100 * ownError.max, 100 * otherError.rms,
                    100 * otherError.max, settled, 1e3 * own.seconds, real.seconds / own.seconds, trainSeconds);
    }
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    std::printf("\nThe largest process took %ld MB.\n", usage.ru_maxrss / 1024);
} catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
