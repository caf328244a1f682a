#pragma once

#include "core/compile/lowering.h"

namespace understudy {

/// The outputs of Loop::newtonStep, or nothing if the loop is too large for that to pay.
std::vector<NodeId> newtonStep(Graph& graph, const LoopEquations& equations);

} // namespace understudy
