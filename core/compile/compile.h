#pragma once

#include "core/diagram/block_type.h"
#include "core/schedule/simulate.h"

namespace understudy {

inline constexpr std::string_view probeType = "Probe";

struct CompileOptions {
    /// Diagram parameters that SimulationInputs may change from run to run. Any others are folded into the code.
    std::vector<std::string> tunable;
    /// Whether Scopes and other sinks record what they are shown.
    bool keepShown = false;
    /// Blocks whose inputs become the model's outputs, named `BLOCK.PORT`, in place of the Outports.
    std::vector<std::string> tapInputsOf;
    /// Without it the interpreter runs the tapes, with the same results.
    bool nativeCode = true;
    /// Outputs, by their blocks' paths, that are shown after the sinks, as `BLOCK.PORT` of the type `probeType`.
    /// One that does not exist, or lies inside a swapped block, is left out.
    std::vector<PortName> probes;
};

struct CompiledDiagram {
    std::shared_ptr<const Model> model;
    std::vector<std::string> inputs;  ///< The top-level Inports.
    std::vector<std::string> outputs; ///< The top-level Outports; channel k of a wide one is `NAME[k]`, from 1.
    /// Tunable parameters that some block needs as a plain number, so that changing them needs a new compilation.
    std::vector<std::string> structural;
    SimulationSettings settings; ///< The diagram's own.
};

/// Throws Error, naming the file, the block and the cause.
CompiledDiagram compile(const Diagram& diagram, const Registry& registry, const CompileOptions& options = {});

} // namespace understudy
