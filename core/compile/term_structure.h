#pragma once

#include "core/expr/graph.h"
#include "core/select/nonlinear_features.h"

namespace understudy {

/// Counts the terms of residuals whose unknowns are the first `unknowns` states. Factors that hold no unknown are
/// multiplied out; any other product, and any function, is one term.
TermStructure termStructure(const Graph& graph, std::span<const NodeId> residuals, int unknowns);

} // namespace understudy
