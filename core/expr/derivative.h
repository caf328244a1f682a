#pragma once

#include "core/expr/graph.h"
#include "core/solve/sparse_pattern.h"

#include <functional>
#include <limits>

namespace understudy {

/// The derivatives that are not plainly zero, by ascending variable.
using Gradient = std::vector<std::pair<int, NodeId>>;

/// Differentiates each root by the states from `first` to before `last`, and by time, which is variable `last`.
/// Step functions count as flat. Gives nothing once more than `budget` terms have been made.
std::optional<std::vector<Gradient>> gradients(Graph& graph, std::span<const NodeId> roots, int first, int last,
                                               std::size_t budget = std::numeric_limits<std::size_t>::max());

/// How fast an expression of a block's equations changes between events. `rateOf` tells that of a state or a signal.
NodeId timeDerivative(Graph& graph, NodeId root, const std::function<NodeId(NodeId)>& rateOf);

/// Whether a node is linear in those of its operands for which `isVariable` holds, of which there are `count`.
template <class IsVariable>
bool keepsLines(const Node& node, int count, IsVariable isVariable)
{
    return node.op == Op::State || node.op == Op::Neg || node.op == Op::Add || node.op == Op::Sub ||
           node.op == Op::Multiply || node.op == Op::Result || (node.op == Op::Mul && count == 1) ||
           (node.op == Op::Div && !isVariable(node.operands[1])) ||
           (node.op == Op::Select && !isVariable(node.operands[0]));
}

/// Whether the roots are sums of a constant and of multiples of the first `states` states.
bool isAffine(const Graph& graph, std::span<const NodeId> roots, int states);

/// Lays the square part of `rows` out by columns, appending its entries to `values`.
SparsePattern byColumns(Graph& graph, const std::vector<Gradient>& rows, std::vector<NodeId>& values);

} // namespace understudy
