// Surrogates from tables. The arguments are cases: tanks, noisy, resonator and million; without any, all of them.
#include "core/store/table_file.h"
#include "core/study/measured.h"
#include "tests/support/measurements.h"
#include "tests/support/program.h"

#include <QFile>
#include <QTemporaryDir>

#include <cstdio>
#include <ctime>

using namespace understudy;
using namespace understudy::testing;

namespace {

void score(const char* name, const std::filesystem::path& training, const std::filesystem::path& test, int seeds)
{
    constexpr std::size_t skipped = 50;
    for (int seed = 1; seed <= seeds; ++seed) {
        const std::clock_t began = std::clock();
        const DataResult result = trainFromData({{training}, {"u"}, {"y"}, static_cast<std::uint64_t>(seed)});
        const double seconds = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
        const Assessment other = compareWithData(*result.surrogate, test, skipped);
        const auto chosen = std::ranges::find(result.candidates, true, &CandidateScore::chosen);
        std::printf("| %s | %d | %s | %.3g | %.3g | %.3g %% | %s | %.1f s |\n", name, seed, chosen->name.c_str(),
                    result.test.outputs[0].rmse, other.outputs[0].rmse, 100 * other.outputs[0].nrmse,
                    other.inEnvelope ? "yes" : "no", seconds);
        std::fflush(stdout);
    }
}

/// The second table has other inputs, and no noise.
void scoreMadeUp(const char* name, const Plant& plant, const Recording& recording)
{
    const QTemporaryDir folder;
    const std::filesystem::path path = folder.path().toStdString();
    writeTable(measure(plant, recording), path / "training.csv");
    writeTable(measure(plant, {.rows = 2000, .gap = 0.25, .hold = recording.hold, .seed = 2}), path / "test.csv");
    score(name, path / "training.csv", path / "test.csv", 1);
}

} // namespace

int main(int count, char** arguments)
{
    const auto wanted = [&](std::string_view name) {
        return count == 1 || std::find(arguments + 1, arguments + count, name) != arguments + count;
    };
    std::puts(
        "| case | seed | design | RMSE, test rows | RMSE, other table | its nrmse | in envelope | training, CPU |");
    std::puts("|---|---|---|---|---|---|---|---|");
    const QString tanks = sharedPath("measured/cascaded_tanks_");
    if (wanted("tanks") && QFile::exists(tanks + "train.csv"))
        score("tanks", tanks.toStdString() + "train.csv", tanks.toStdString() + "test.csv", 5);
    else if (wanted("tanks"))
        std::fputs("The tanks' records are not beside the checkout.\n", stderr);
    if (wanted("noisy"))
        scoreMadeUp("noisy", heater(), {.rows = 500, .unevenness = 0.6, .noise = 0.03});
    const auto stiffening = [](const Pair& x, const Pair& u) {
        return Pair{x[1], u[0] - 0.5 - x[0] - 0.5 * x[0] * x[0] * x[0] - 0.1 * x[1]};
    };
    if (wanted("resonator"))
        scoreMadeUp("resonator", {stiffening, [](const Pair& x, const Pair&) { return x; }, {0.5, 0}},
                    {.rows = 20'000, .gap = 0.25, .hold = 4});
    if (wanted("million"))
        scoreMadeUp("million", heater(), {.rows = 1'000'000, .gap = 0.01, .noise = 0.001});
}
