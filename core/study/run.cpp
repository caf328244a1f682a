#include "core/study/run.h"

#include "core/base/instant.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/diagram/hierarchy.h"
#include "core/store/table_file.h"

namespace understudy {
namespace {

void applySet(Diagram& diagram, const std::string& name, const std::string& text, const Registry& registry)
{
    const std::size_t dot = name.rfind('.');
    if (dot != std::string::npos) {
        editBlock(diagram, name.substr(0, dot), registry, [&](Block& block, const std::filesystem::path&) {
            const std::string param = name.substr(dot + 1);
            block.params.set(param, parseParamText(registry.typeOf(block).findParam(param), text));
        });
    } else if (diagram.parameters.find(name) != nullptr) {
        diagram.parameters.set(name, parseParamText(nullptr, text));
    } else {
        std::vector<std::string> known;
        for (const Field& parameter : diagram.parameters)
            known.push_back(parameter.name);
        throw Error("the diagram has no such parameter" + suggestion(name, known));
    }
}

/// Returns false if the block has no real one behind it.
bool handBack(Diagram& diagram, const std::string& path, const Registry& registry)
{
    bool wasSwapped = false;
    editBlock(diagram, path, registry, [&](Block& block, const std::filesystem::path&) {
        wasSwapped = !block.surrogate.empty();
        block.surrogate.clear();
    });
    return wasSwapped;
}

} // namespace

Diagram withOptions(Diagram diagram, const RunOptions& options, const Registry& registry)
{
    for (const auto& [name, text] : options.sets) {
        try {
            applySet(diagram, name, text, registry);
        } catch (const Error& error) {
            throw Error({diagram.file.string()}, "cannot set " + name + ": " + error.cause());
        }
    }
    for (const auto& swap : options.swaps) {
        editBlock(diagram, swap.first, registry, [&](Block& block, const std::filesystem::path&) {
            block.surrogate = swap.second.empty() ? "" : std::filesystem::absolute(swap.second).string();
        });
    }
    for (const Field& setting : options.simulation)
        diagram.simulation.set(setting.name, setting.value);
    return diagram;
}

std::vector<Waveform> readInputs(const CompiledDiagram& compiled, const std::filesystem::path& table)
{
    if (table.empty()) {
        if (!compiled.inputs.empty())
            throw Error({.block = compiled.inputs[0]}, "an Inport of the top diagram needs an input table (--input)");
        return {};
    }
    const Table read = readTable(table, compiled.inputs);
    const double start = compiled.settings.start;
    const double stop = compiled.settings.stop;
    const double slack = 1e-12 * (stop - start) + instantWidth(std::max(-start, stop));
    if (read.time.empty() || read.time.front() > start + slack || read.time.back() < stop - slack)
        throw Error({table.string()}, (read.time.empty() ? "it has no rows"
                                                         : "it covers the times from " + exactText(read.time.front()) +
                                                               " to " + exactText(read.time.back())) +
                                          ", but the run goes from " + exactText(start) + " to " + exactText(stop));
    std::vector<Waveform> inputs;
    for (const Column& column : read.columns)
        inputs.push_back(Waveform::throughPoints(read.time, column.values));
    return inputs;
}

RunResult runDiagram(const Diagram& diagram, const RunOptions& options, const Registry& registry,
                     const Progress& progress)
{
    // A large diagram is copied only if it has to be changed.
    std::optional<Diagram> changed;
    if (!options.sets.empty() || !options.swaps.empty() || !options.simulation.empty())
        changed = withOptions(diagram, options, registry);
    RunResult result;
    std::optional<std::vector<Waveform>> inputs;
    for (;;) {
        try {
            const Stopwatch stopwatch;
            CompiledDiagram compiled = compile(changed ? *changed : diagram, registry,
                                               {.keepShown = options.keepShown, .probes = options.probes});
            result.compileSeconds += stopwatch.seconds();
            compiled.settings.samples = options.samples;
            if (options.onCompiled)
                options.onCompiled(compiled.model);
            if (!inputs)
                inputs = readInputs(compiled, options.inputTable);
            static_cast<SimulationResult&>(result) = simulate(
                *compiled.model, compiled.settings, {.signals = *inputs, .watcher = options.watcher}, progress);
            return result;
        } catch (const Error& error) {
            const bool mayHandBack = error.kind() == Error::Kind::OutsideEnvelope && options.handBack;
            if (mayHandBack && !changed)
                changed = diagram;
            if (!mayHandBack || !handBack(*changed, error.place().block, registry))
                throw error.within({diagram.file.string()});
            progress.warn(std::string(error.what()) + "; the run starts again with the real block");
            result.fellBack.push_back(error.place().block);
        }
    }
}

} // namespace understudy
