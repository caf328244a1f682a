#include "core/study/ground_truth.h"

#include "core/base/text.h"
#include "core/diagram/hierarchy.h"
#include "core/store/bytes.h"

namespace understudy {
namespace {

/// Raise this whenever the engine or a block would give other waveforms for the same run.
constexpr std::int32_t engineVersion = 1;

void collectSwaps(const Diagram& diagram, const ParameterScope& scope, const std::string& prefix,
                  const Registry& registry, std::vector<std::pair<std::string, std::filesystem::path>>& swaps)
{
    constexpr int deepest = 100;
    for (const Block& block : diagram.blocks) {
        if (!block.surrogate.empty())
            swaps.emplace_back(prefix + block.name, resolvePath(block.surrogate, scope.folder()));
        // The compiler reports a subsystem that contains itself.
        if (block.type == "Subsystem" && std::ranges::count(prefix, '/') < deepest) {
            const InnerDiagram inner = openSubsystem(BlockParams(block, *registry.find(block.type), scope));
            collectSwaps(*inner.diagram, inner.scope, prefix + block.name + "/", registry, swaps);
        }
    }
}

} // namespace

std::vector<std::pair<std::string, std::filesystem::path>> swapsIn(const Diagram& diagram, const Registry& registry)
{
    std::vector<std::pair<std::string, std::filesystem::path>> swaps;
    collectSwaps(diagram, ParameterScope(diagram.parameters, diagram.file.parent_path()), "", registry, swaps);
    return swaps;
}

Diagram withRealBlocks(Diagram diagram, const Registry& registry)
{
    for (const auto& [path, file] : swapsIn(diagram, registry))
        editBlock(diagram, path, registry, [](Block& block, const std::filesystem::path&) { block.surrogate.clear(); });
    return diagram;
}

GroundTruth::GroundTruth(const Diagram& diagram, const std::string& block, const Registry& registry,
                         const Progress& progress)
    : m_progress(progress), m_quiet{progress.stop}
{
    const Diagram alone = isolateBlock(diagram, block, registry);
    m_alone = compile(alone, registry);
    const ParameterScope scope(alone.parameters, alone.file.parent_path());
    m_identity = identityOf(BlockParams(alone.blocks.front(), *registry.find(alone.blocks.front().type), scope));
    useLibrary([&] { m_library.emplace(); });
}

/// The library only saves time, so training goes on without it.
template <typename Use>
void GroundTruth::useLibrary(Use use)
{
    try {
        if (!m_libraryFailed)
            use();
    } catch (const Error& error) {
        if (!m_libraryFailed.exchange(true))
            m_progress.warn(std::string(error.what()) + "; ground-truth runs are not cached");
    }
}

std::string GroundTruth::keyOf(const Record& record) const
{
    ByteWriter writer;
    writer.put(engineVersion);
    for (const auto& [name, value] : m_identity) {
        writer.putList(name);
        writer.putList(value);
    }
    for (const auto* ports : {&m_alone.inputs, &m_alone.outputs}) {
        for (const std::string& port : *ports)
            writer.putList(port);
    }
    const SimulationSettings& settings = m_alone.settings;
    writer.putList(settings.method);
    writer.putList(std::array{record.start, record.stop, settings.rtol, settings.atol.value_or(-1),
                              settings.maxStep.value_or(-1)});
    writer.putWaveforms(record.inputs);
    return digestOf(writer.bytes());
}

SimulationResult GroundTruth::run(const Record& record, std::int64_t samples) const
{
    SimulationSettings settings = m_alone.settings;
    settings.start = record.start;
    settings.stop = record.stop;
    settings.samples = samples;
    settings.traceOutputs = samples == 0;
    return simulate(*m_alone.model, settings, {record.inputs}, m_quiet);
}

void GroundTruth::complete(Record& record)
{
    ++m_runs;
    const std::string key = keyOf(record);
    useLibrary([&] { record.outputs = m_library->findRun(key).value_or(std::vector<Waveform>{}); });
    if (!record.outputs.empty()) {
        ++m_cachedRuns;
        return;
    }
    record.outputs = run(record).traces;
    useLibrary([&] { m_library->storeRun(key, record.outputs); });
}

RunCost GroundTruth::measure(Record& record) const
{
    SimulationResult result = run(record);
    record.outputs = std::move(result.traces);
    return {result.effort, result.seconds};
}

void GroundTruth::loosenFor(double effort, double target)
{
    constexpr double muchEffort = 0.25;
    if (effort > muchEffort)
        m_alone.settings.rtol = std::max(m_alone.settings.rtol, std::min(5e-6, target / 4000));
}

Record inputsSeenBy(const Diagram& diagram, const std::string& block, const std::vector<std::string>& ports,
                    const RunOptions& options, const Registry& registry, const Progress& progress)
{
    const CompiledDiagram tapped = compile(diagram, registry, {.tapInputsOf = {block}});
    SimulationSettings settings = tapped.settings;
    settings.samples = 0;
    settings.traceOutputs = true;
    const std::vector<Waveform> signals = readInputs(tapped, options.inputTable);
    const SimulationResult result = simulate(*tapped.model, settings, {signals}, {progress.stop});
    Record seen{.start = settings.start};
    for (const std::string& port : ports) {
        const auto found = std::ranges::find(tapped.outputs, block + "." + port);
        if (found == tapped.outputs.end())
            throw Error({diagram.file.string(), block},
                        "cannot be trained: " + inQuotes(port) + " carries several channels");
        seen.inputs.push_back(result.traces[found - tapped.outputs.begin()]);
        seen.stop = seen.inputs.back().end();
    }
    return seen;
}

} // namespace understudy
