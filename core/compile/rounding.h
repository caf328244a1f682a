#pragma once

#include "core/expr/graph.h"

namespace understudy {

/// Each expression, but 0 wherever it is no more than the rounding error of the sums that it is made of.
std::vector<NodeId> withoutRounding(Graph& graph, std::span<const NodeId> roots);

} // namespace understudy
