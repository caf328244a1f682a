#include "core/schedule/simulate.h"

#include "core/base/stopwatch.h"
#include "core/schedule/lock_step.h"

#include <algorithm>
#include <cassert>

namespace understudy {
namespace {

constexpr std::int64_t mostCells = 500'000'000;
constexpr double effortOfStateStep = 5e-8;

/// Where the results are plain feeds, nothing needs stepping.
SimulationResult readDirectly(const RunSetup& setup, const std::vector<int>& feeds)
{
    SimulationResult result{.table = {sampleTimes(setup.settings)}, .method = "none"};
    std::vector<std::vector<double>> columns;
    for (const int feed : feeds) {
        setup.feeds[feed]->sample(result.table.time, columns.emplace_back(result.table.time.size()));
        if (setup.settings.traceOutputs && std::ssize(result.traces) < setup.system.results)
            result.traces.push_back(*setup.feeds[feed]);
    }
    if (&setup.system == &setup.model.system)
        nameColumns(setup.model, std::move(columns), result);
    return result;
}

SimulationResult run(const RunSetup& setup, OutsideRun& outside)
{
    if (setup.system.directFeeds)
        return readDirectly(setup, *setup.system.directFeeds);
    if (!setup.system.lockStep.empty())
        return runInLockStep(setup, outside);
    SimulationSettings settings = setup.settings;
    for (bool isFirst = true;; isFirst = false) {
        Driver driver(outside.setup(setup.system, settings));
        if (isFirst && settings.rtol > 1e-11)
            driver.auditCrossings();
        driver.start();
        driver.advanceTo(settings.stop);
        if (!driver.needsTighterTolerance())
            return driver.finish();
        settings.rtol = std::max(1e-5 * settings.rtol, 1e-12);
    }
}

} // namespace

SimulationResult simulate(const Model& model, const SimulationSettings& settings, const SimulationInputs& inputs,
                          const Progress& progress)
{
    assert(std::ssize(inputs.signals) == model.inputs && settings.samples >= 0 && settings.samples != 1);
    if (settings.samples > mostCells / (std::ssize(model.system.outputBlocks) + 1))
        throw Error(model.placeOf(-1),
                    "the result would hold more than " + std::to_string(mostCells) + " numbers; ask for fewer samples");
    OutsideRun outside(model, settings, inputs, progress);

    const Stopwatch stopwatch;
    SimulationSettings tracing = settings;
    tracing.samples = 0;
    tracing.traceOutputs = true;
    std::int64_t steps = 0;
    std::int64_t events = 0;
    for (int index = 0; index < std::ssize(model.outside); ++index) {
        if (!model.outside[index].upstream)
            continue;
        const SimulationResult upstream = run(outside.setup(*model.outside[index].upstream, tracing), outside);
        steps += upstream.steps;
        events += upstream.events;
        std::vector<double> first;
        for (const Waveform& input : upstream.traces)
            first.push_back(input.at(settings.start));
        outside.start(index, first);
        outside.advance(index, upstream.traces, settings.stop);
    }
    SimulationResult result = run(outside.setup(model.system, settings), outside);
    result.seconds = stopwatch.seconds();
    result.steps += steps;
    result.events += events;
    result.effort = effortOfStateStep * static_cast<double>(result.steps * std::ssize(model.system.states));
    outside.finish(result);
    return result;
}

} // namespace understudy
