// The inverter's surrogate from end to end: the program itself on the shared cases, against the ngspice program.
#include "blocks/circuit/inverter.h"
#include "core/base/stopwatch.h"
#include "tests/support/circuit_runs.h"
#include "tests/support/program.h"

#include <sys/resource.h>

#include <cstdio>
#include <random>

using namespace understudy;
using namespace understudy::testing;

namespace {

const QString cases = sharedPath("cases/surrogate/");

struct Worst {
    double rms = 0;
    double max = 0;
    double seconds = INFINITY; ///< The least.

    void run(const QStringList& arguments, const Table& truth, const QString& out)
    {
        const Fields report = reportOf(arguments + QStringList{"--samples", "2001", "--out", out});
        if (!report.find("fell_back")->list()->empty())
            throw Error("the surrogate handed back");
        seconds = std::min(seconds, numberIn(report, "seconds"));
        const Table result = readTable(out.toStdString(), {"y"});
        const Deviation error(Waveform::throughPoints(result.time, result.columns[0].values), truth);
        rms = std::max(rms, error.rms);
        max = std::max(max, error.max);
    }
};

void measure(const QString& name, double cload, int seed)
{
    constexpr int repeats = 10;
    const QTemporaryDir folder;
    qputenv("UNDERSTUDY_HOME", folder.path().toUtf8());
    const QString diagram = cases + name + ".diagram";
    const QString file = folder.filePath("inverter.surrogate");
    const QString out = folder.filePath("result.csv");
    const Stopwatch training;
    reportOf({"train", diagram, "--block", "inverter", "--out", file, "--seed", QString::number(seed)});
    const double trainSeconds = training.seconds();

    const Circuit circuit = inverterCircuit(cmosProcess("sky130"), {.cload = cload});
    const auto ngspice = [&](const std::string& bits, const std::string& options, const std::string& tran) {
        return runCommandLine(circuit, bitPoints(bits, 2e-5, 1e-8, 1.8), options, tran);
    };
    const Table truth = readTable((cases + name + ".csv").toStdString(), {"y"});
    const QStringList swapped{"run", diagram, "--swap", "inverter=" + file};
    Worst real;
    Worst own;
    Worst others;
    double theirs = INFINITY;
    std::mt19937 random(seed);
    for (int repeat = 0; repeat < repeats; ++repeat) {
        theirs = std::min(theirs, ngspice("010011010", "reltol=1e-4 trtol=1", "10n 20u").seconds);
        real.run({"run", diagram}, truth, out);
        own.run(swapped, truth, out);
        // Never all zeros or all ones, which have no range.
        const QString bits = QString("%1").arg(1 + random() % 510, 9, 2, QChar('0'));
        others.run(swapped + QStringList{"--set", "in.bits=" + bits},
                   ngspice(bits.toStdString(), "reltol=1e-6", "10n 20u 0 0.5n").table, out);
    }
    std::printf("| %s | %d | %.4f / %.3f %% | %.2f | %.4f / %.3f %% | %.0f µs | %.0f ms | %.0f× | %.1f s |\n",
                qPrintable(name), seed, 100 * real.rms, 100 * real.max, real.seconds / theirs,
                100 * std::max(own.rms, others.rms), 100 * std::max(own.max, others.max), 1e6 * own.seconds,
                1e3 * theirs, theirs / own.seconds, trainSeconds);
}

} // namespace

int main()
try {
    if (!QFile::exists(cases)) {
        std::puts("The surrogate benchmark is skipped: ../shared/cases is absent.");
        return 0;
    }
    qputenv("PDK_ROOT", sharedPath("circuits/sky130").toUtf8());
    std::puts("| case | seed | real block: nrmse / max | its time over ngspice's | surrogate, worst word: nrmse / max "
              "| swapped run | ngspice | speed-up | training |\n|---|---|---|---|---|---|---|---|---|");
    for (const int seed : {1, 2, 3}) {
        measure("inverter", 150e-12, seed);
        measure("inverter_fast", 10e-12, seed);
    }
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    std::printf("\nThe largest process took %ld MB.\n", usage.ru_maxrss / 1024);
} catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
