// The engine against OpenModelica, and `auto` against each fixed method, on the shared benchmark cases.
// Arguments, if any, name the cases to run.
#include "core/store/table_file.h"
#include "tests/support/program.h"

#include <QDir>
#include <QStandardPaths>
#include <QTemporaryDir>

#include <algorithm>
#include <cmath>
#include <cstdio>

using namespace understudy;
using namespace understudy::testing;

namespace {

/// The largest, over the outputs, of the RMS error over the reference's range.
double errorOf(const std::filesystem::path& result, const std::filesystem::path& reference)
{
    const std::vector<std::string> names = readColumnNames(reference);
    const Table got = readTable(result, names);
    const Table wanted = readTable(reference, names);
    double worst = 0;
    for (std::size_t k = 0; k < names.size(); ++k) {
        const std::vector<double>& exact = wanted.columns[k].values;
        double squares = 0;
        for (std::size_t row = 0; row < exact.size(); ++row)
            squares += std::pow(got.columns[k].values.at(row) - exact[row], 2);
        const auto [low, high] = std::ranges::minmax(exact);
        worst = std::max(worst, std::sqrt(squares / static_cast<double>(exact.size())) / (high - low));
    }
    return worst;
}

struct Ours {
    QString method;
    double rtol = 0;
    double error = INFINITY;
    double seconds = INFINITY;
    double compileSeconds = INFINITY;
    Fields report;
};

/// Keeps the least times. Returns false if the run fails or takes over two seconds.
bool runOnce(const QString& stem, const QString& out, Ours& ours)
{
    const Finished finished = execute("timeout", {"2", programPath(), "run", stem + ".diagram", "--method", ours.method,
                                                  "--rtol", QString::number(ours.rtol), "--out", out, "--json"});
    if (finished.status != 0)
        return false;
    ours.report = printedObject(finished);
    ours.seconds = std::min(ours.seconds, numberIn(ours.report, "seconds"));
    ours.compileSeconds = std::min(ours.compileSeconds, numberIn(ours.report, "compile_seconds"));
    return true;
}

/// Takes each method down a ladder of tolerances, with `rungs` in each decade, until its error is at most 1e-4. Those
/// that get there then take turns for seven runs. Gives `auto` and the fastest of the others.
std::pair<Ours, Ours> measure(const QString& stem, const std::vector<double>& rungs)
{
    const QTemporaryDir folder;
    const QString out = folder.filePath("result.csv");
    std::vector<Ours> accurate;
    for (const QString method : {"auto", "dopri5", "dop853", "rosenbrock", "bdf"}) {
        for (std::size_t rung = 0; rung < 11 * rungs.size(); ++rung) {
            const std::size_t decade = 3 + rung / rungs.size();
            Ours ours{method, rungs[rung % rungs.size()] / std::pow(10, decade)};
            if (!runOnce(stem, out, ours))
                break;
            ours.error = errorOf(out.toStdString(), (stem + ".csv").toStdString());
            if (ours.error <= 1e-4) {
                accurate.push_back(ours);
                break;
            }
        }
    }
    if (accurate.size() < 2 || accurate.front().method != "auto")
        throw Error(stem.toStdString() + ": auto, or every other method, misses the accuracy");
    for (int repeat = 0; repeat < 7; ++repeat) {
        for (Ours& ours : accurate)
            runOnce(stem, out, ours);
    }
    return {accurate.front(), *std::ranges::min_element(accurate.begin() + 1, accurate.end(), {}, &Ours::seconds)};
}

} // namespace

int main(int argc, char** argv)
try {
    const QDir cases(sharedPath("cases/bench"));
    if (!cases.exists())
        return std::puts("Skipped: there is no ../shared/cases/bench.") < 0;
    const bool hasPeer = !QStandardPaths::findExecutable(qEnvironmentVariable("OMC", "omc")).isEmpty();
    if (!hasPeer)
        std::puts("No ratios: put OpenModelica's omc on PATH, or name it in OMC.");
    QStringList names(argv + 1, argv + argc);
    if (names.empty())
        names = cases.entryList({"*.diagram"}).replaceInStrings(".diagram", "");

    std::puts(
        "| case | method | rtol | error | steps | compile, ms | solve, ms | OpenModelica, ms | ratio "
        "| best fixed method | auto over it | on a finer ladder |\n|---|---|---|---|---|---|---|---|---|---|---|---|");
    double logarithms = 0;
    for (const QString& name : names) {
        const QString stem = cases.filePath(name);
        const QStringList peer{sharedPath("tools/openmodelica_peer.py"), "--known", stem + ".diagram"};
        const double theirs = hasPeer ? numberIn(printedObject(execute("python3", peer)), "solve_seconds") : NAN;
        // The peer's own ladder has rungs so far apart that two methods' errors can differ threefold.
        const auto [ours, fixed] = measure(stem, {3, 1});
        const auto [closeOurs, closeFixed] = measure(stem, {3, 2, 1.4, 1, 0.7, 0.45});
        std::printf("| %s | %s | %.0e | %.1e | %.0f | %.1f | %.2f | %.1f | %.1f | %s at %.0e | %.2f | %.2f |\n",
                    qPrintable(name), ours.report.find("method")->text()->c_str(), ours.rtol, ours.error,
                    numberIn(ours.report, "steps"), 1e3 * ours.compileSeconds, 1e3 * ours.seconds, 1e3 * theirs,
                    theirs / ours.seconds, qPrintable(fixed.method), fixed.rtol, ours.seconds / fixed.seconds,
                    closeOurs.seconds / closeFixed.seconds);
        std::fflush(stdout);
        logarithms += std::log(theirs / ours.seconds);
    }
    std::printf("\nGeometric mean of the ratios: %.1f\n", std::exp(logarithms / static_cast<double>(names.size())));
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
