#include "core/study/selector/timings.h"

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/solve/linear_solver.h"
#include "core/surrogate/fit/random.h"

namespace understudy {
namespace {

std::vector<Contest> contestsOf(const Specimen& specimen, const std::vector<ProblemClass>& classes,
                                const Registry& registry, const Progress& progress)
{
    const Progress quiet{progress.stop};
    const auto odes = std::ranges::count(classes, ProblemClass::Ode);
    std::vector<Contest> contests;
    const auto add = [&](auto hold) {
        try {
            std::ranges::move(hold(specimen.diagram, registry, quiet), std::back_inserter(contests));
        } catch (const Error& error) {
            progress.throwIfCancelled();
            progress.warn(specimen.name + " is left out: " + error.what());
        }
    };
    if (odes > 0)
        add(odeContests);
    if (odes < std::ssize(classes))
        add(algebraContests);
    for (Contest& contest : contests) {
        contest.specimen = specimen.name;
        contest.heldOut = specimen.heldOut;
    }
    return contests;
}

struct RandomSystem {
    SparsePattern pattern;
    std::vector<double> values;
    std::vector<double> rightSide;
};

/// Every row has the same strength, which is therefore q_min.
RandomSystem randomSystem(double strength, Random& random)
{
    constexpr int rank = 100;
    constexpr double density = 0.25;
    RandomSystem system{{rank, {0}}};
    std::vector<double> rowSums(rank);
    for (int column = 0; column < rank; ++column) {
        for (int row = 0; row < rank; ++row) {
            if (row != column && !random.chance((density * rank - 1) / (rank - 1)))
                continue;
            system.pattern.rows.push_back(row);
            rowSums[row] += std::abs(system.values.emplace_back(row == column ? 0 : random.uniform(-1, 1)));
        }
        system.pattern.columnStart.push_back(static_cast<int>(system.values.size()));
        system.rightSide.push_back(random.uniform(-1, 1));
    }
    const std::vector<int> diagonal = diagonalEntries(system.pattern);
    for (int row = 0; row < rank; ++row)
        system.values[diagonal[row]] = strength * rowSums[row];
    return system;
}

std::pair<double, bool> timeSolving(LinearMethod method, const RandomSystem& system)
{
    double least = INFINITY;
    bool solved = false;
    for (int repeat = 0; repeat < 2; ++repeat) {
        // A solver that has been used would start from its last solution.
        const auto solver = makeLinearSolver(method, system.pattern);
        std::vector<double> x = system.rightSide;
        const Stopwatch stopwatch;
        solved = solver->factor(system.values.data()) && solver->solve(x.data());
        least = std::min(least, stopwatch.seconds());
    }
    return {least, solved};
}

} // namespace

std::vector<ClassTimings> timeSpecimens(const std::vector<ProblemClass>& classes, const Sampling& sampling, int jobs,
                                        const Registry& registry, const Progress& progress)
{
    // Neighbours are taken in pairs, so that both halves are. A fixed stride would fall in step with the recipes.
    std::vector<int> indices;
    for (int index = 0; index < specimenCount(); ++index) {
        if (const int pair = index / 2; std::fmod(pair * std::numbers::phi, 1) * sampling.every < 1)
            indices.push_back(index);
    }
    std::vector<std::vector<Contest>> found(indices.size());
    std::atomic<int> done = 0;
    inParallel(indices.size(), jobs, [&](std::size_t k) {
        progress.throwIfCancelled();
        const Specimen specimen = makeSpecimen(indices[k], sampling.seed);
        if (specimen.heldOut || !sampling.heldOutOnly)
            found[k] = contestsOf(specimen, classes, registry, progress);
        progress.report(++done / static_cast<double>(indices.size()), "Timing every method");
    });

    std::vector<ClassTimings> timings;
    for (const ProblemClass problemClass : classes) {
        ClassTimings& ofClass = timings.emplace_back(ClassTimings{problemClass, sampling});
        for (const std::vector<Contest>& contests : found)
            std::ranges::copy_if(contests, std::back_inserter(ofClass.contests),
                                 [&](const Contest& contest) { return contest.problemClass == problemClass; });
    }
    return timings;
}

std::vector<DiagonalTiming> timeDiagonals(const Sampling& sampling, const Progress& progress)
{
    constexpr int systems = 1000;
    Random random(sampling.seed);
    std::vector<DiagonalTiming> timings;
    for (int k = 0; k < systems; k += sampling.every) {
        progress.throwIfCancelled();
        const double strength = random.logUniform(0.05, 20);
        const RandomSystem system = randomSystem(strength, random);
        const auto [seconds, converged] = timeSolving(LinearMethod::GaussSeidel, system);
        timings.push_back({strength, timeSolving(LinearMethod::DenseGauss, system).first, seconds, converged});
    }
    return timings;
}

} // namespace understudy
