#include "core/study/compare.h"

#include "core/diagram/hierarchy.h"
#include "core/study/figures.h"
#include "core/study/ground_truth.h"
#include "core/surrogate/surrogate.h"

#include <utility>

namespace understudy {
namespace {

using Swaps = std::vector<std::pair<std::string, std::filesystem::path>>;

/// The result's `seconds` are the least of several runs, if they are short.
SimulationResult timedRun(const Diagram& diagram, const RunOptions& options, const Registry& registry,
                          const Progress& progress)
{
    const CompiledDiagram compiled = compile(diagram, registry);
    const std::vector<Waveform> signals = readInputs(compiled, options.inputTable);
    SimulationSettings settings = compiled.settings;
    settings.samples = options.samples;
    const Progress quiet{progress.stop};
    SimulationResult result;
    try {
        result.seconds = leastSeconds([&] {
            result = simulate(*compiled.model, settings, {signals}, quiet);
            return result.seconds;
        });
    } catch (const Error& error) {
        throw error.within({diagram.file.string()});
    }
    return result;
}

/// The values of the surrogate's varied parameters in the block at `path`.
std::vector<double> valuesAt(const Diagram& diagram, const std::string& path, const Variation& variation,
                             const Registry& registry)
{
    return valuesIn(LoneBlock(isolateBlock(diagram, path, registry), registry).params(), variation, registry);
}

/// The Surrogate block that runs as the swapped one at `path` does.
Block asSurrogateBlock(const Diagram& diagram, const std::string& path, const Block& swapped,
                       const std::filesystem::path& folder, const Registry& registry)
{
    Block block{swapped.name, "Surrogate", {{"file", swapped.surrogate}}};
    const Variation variation = readSurrogate(resolvePath(swapped.surrogate, folder)).variation;
    const std::vector<double> values = valuesAt(diagram, path, variation, registry);
    for (std::size_t j = 0; j < values.size(); ++j)
        block.params.set(variation.parameters[j].name, values[j]);
    return block;
}

/// Runs `diagram`, and lets each surrogate that leaves its envelope extrapolate from then on.
SimulationResult runRegardless(Diagram& diagram, const RunOptions& options, const Registry& registry,
                               const Progress& progress, Assessment& assessment)
{
    for (;;) {
        try {
            return timedRun(diagram, options, registry, progress);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::OutsideEnvelope)
                throw;
            if (std::exchange(assessment.inEnvelope, false))
                assessment.outside = error.what();
            const std::string& path = error.place().block;
            editBlock(diagram, path, registry, [&](Block& block, const std::filesystem::path& folder) {
                if (!block.surrogate.empty())
                    block = asSurrogateBlock(diagram, path, block, folder, registry);
                block.params.set("extrapolate", true);
            });
        }
    }
}

/// The range that training saw on the surrogate's output that feeds this Outport, or else 0.
double testedRangeOf(const std::string& outport, const Diagram& diagram, const Swaps& swaps)
{
    for (const Wire& wire : diagram.wires) {
        const auto swap = std::ranges::find(swaps, wire.from.block, &Swaps::value_type::first);
        if (wire.to.block != outport || swap == swaps.end())
            continue;
        const Surrogate surrogate = readSurrogate(swap->second);
        const auto port = std::ranges::find(surrogate.outputNames, wire.from.port);
        if (port != surrogate.outputNames.end())
            return surrogate.testedRange[port - surrogate.outputNames.begin()];
    }
    return 0;
}

/// Also raises each of `errors` to this output's at that sample.
OutputError errorOf(const Column& truth, const Column& prediction, double testedRange, std::vector<double>& errors)
{
    const auto [low, high] = std::ranges::minmax(truth.values);
    OutputError error{.name = truth.name, .range = high - low < testedRange / 10 ? testedRange : high - low};
    if (error.range == 0)
        error.range = high == 0 ? 1 : std::abs(high);
    double squares = 0;
    for (std::size_t k = 0; k < errors.size(); ++k) {
        const double share = std::abs(prediction.values[k] - truth.values[k]) / error.range;
        squares += share * share;
        error.maxError = std::max(error.maxError, share);
        errors[k] = std::max(errors[k], share);
    }
    error.nrmse = std::sqrt(squares / static_cast<double>(errors.size()));
    error.rmse = error.nrmse * error.range;
    return error;
}

} // namespace

Assessment compareDiagram(const Diagram& diagram, const RunOptions& options, const Registry& registry,
                          const Progress& progress)
{
    const Place place{diagram.file.string()};
    Diagram swapped = withOptions(diagram, options, registry);
    const Diagram real = withRealBlocks(swapped, registry);
    const Swaps swaps = swapsIn(swapped, registry);
    if (swaps.empty())
        throw Error(place, "no block is swapped for a surrogate, so there is nothing to compare");

    Assessment assessment{.errorsAre = "samples"};
    progress.report(0, "Running the surrogate");
    SimulationResult fast = runRegardless(swapped, options, registry, progress, assessment);
    if (fast.table.columns.empty())
        throw Error(place, "has no Outport, so there is nothing to compare");
    progress.report(0.1, "Running the real blocks");
    SimulationResult truth = timedRun(real, options, registry, progress);
    assessment.surrogateSeconds = fast.seconds;
    assessment.truthSeconds = truth.seconds;

    // A block may end either run early.
    const std::size_t rows = std::min(truth.table.time.size(), fast.table.time.size());
    assessment.errors.resize(rows);
    for (Table* table : {&truth.table, &fast.table}) {
        table->time.resize(rows);
        for (Column& column : table->columns)
            column.values.resize(rows);
    }
    for (std::size_t o = 0; o < truth.table.columns.size(); ++o) {
        const Column& column = truth.table.columns[o];
        assessment.outputs.push_back(
            errorOf(column, fast.table.columns[o], testedRangeOf(column.name, real, swaps), assessment.errors));
    }

    const auto& [block, file] = swaps.front();
    const Surrogate surrogate = readSurrogate(file);
    const Record seen = inputsSeenBy(swapped, block, surrogate.inputPorts(), options, registry, progress);
    const Variation& variation = surrogate.variation;
    const ParameterPoint point = variation.pointOf(valuesAt(real, block, variation, registry));
    assessment.reservoir = reservoirResponses(surrogate, variation.extended(seen, point));
    assessment.shown = {sampledTable(seen.inputs, surrogate.inputNames, truth.table.time), std::move(truth.table),
                        std::move(fast.table)};
    progress.report(1, "Running the real blocks");
    return assessment;
}

} // namespace understudy
