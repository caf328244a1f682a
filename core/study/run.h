#pragma once

#include "core/compile/compile.h"

namespace understudy {

/// What the options of `understudy run` change for one run.
struct RunOptions {
    /// A diagram parameter or `BLOCK.PARAM`, and its value as typed.
    std::vector<std::pair<std::string, std::string>> sets;
    /// A block, and the surrogate that runs in its place. An empty path runs the real block.
    std::vector<std::pair<std::string, std::filesystem::path>> swaps;
    Fields simulation; ///< Overrides the diagram's.
    std::int64_t samples = 1001;
    std::filesystem::path inputTable;
    bool keepShown = false;
    std::vector<PortName> probes; ///< See CompileOptions.
    Watcher* watcher = nullptr;
    /// Whether a swapped block that leaves its envelope hands back to the real one, or the Error ends the run.
    bool handBack = true;
    /// Sees each model before it runs.
    std::function<void(const std::shared_ptr<const Model>&)> onCompiled;
};

struct RunResult : SimulationResult {
    double compileSeconds = 0;
    std::vector<std::string> fellBack; ///< Swapped blocks that ran as real ones.
};

/// The diagram with the sets, swaps and simulation settings of `options` written into it.
Diagram withOptions(Diagram diagram, const RunOptions& options, const Registry& registry);

/// One waveform for each of the diagram's inputs. Throws Error if the table is missing or does not cover the run.
std::vector<Waveform> readInputs(const CompiledDiagram& compiled, const std::filesystem::path& table);

RunResult runDiagram(const Diagram& diagram, const RunOptions& options, const Registry& registry,
                     const Progress& progress = {});

} // namespace understudy
