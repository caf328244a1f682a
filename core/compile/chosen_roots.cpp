#include "core/compile/chosen_roots.h"

#include <algorithm>

namespace understudy {

ChosenRoots::ChosenRoots(const Equations& equations) : m_equations(equations), m_graph(*equations.graph)
{
    for (const PartialOperation& partial : m_graph.partialOperations()) {
        if (partial.op == Op::Sqrt || (partial.op == Op::Pow && !m_graph[partial.second].isWhole()))
            m_conditions.emplace(partial.first, partial.active);
    }
}

bool ChosenRoots::contains(NodeId root) const
{
    const Node& node = m_graph[root];
    if (node.op == Op::Pow && m_graph[node.operands[1]].isWhole())
        return false;
    const auto [first, last] = m_conditions.equal_range(node.operands[0]);
    return first != last &&
           std::all_of(first, last, [this](const auto& use) { return keepsNonNegative(use.second, true, use.first); });
}

bool ChosenRoots::keepsNonNegative(NodeId condition, bool holds, NodeId operand, int depth) const
{
    const Node& node = m_graph[m_equations.source(condition)];
    const auto part = [&](int k, bool partHolds) {
        return depth > 0 && keepsNonNegative(node.operands[k], partHolds, operand, depth - 1);
    };
    if (node.op == Op::Mode)
        return part(0, holds);
    if (node.op == Op::Less) {
        const NodeId left = m_equations.source(node.operands[0]);
        const NodeId right = m_equations.source(node.operands[1]);
        return signOf(operand, holds ? Order{right, left} : Order{left, right}) > 0;
    }
    // Logic is made of choices. One with the wrong constant on one side has taken the other.
    for (int side = 1; node.op == Op::Select && side <= 2; ++side) {
        if (m_graph.isConstant(node.operands[3 - side], holds ? 0 : 1))
            return part(0, side == 1) || part(side, holds);
    }
    return false;
}

/// 1 if the expression is plainly at least 0, −1 if at most 0, and otherwise 0.
int ChosenRoots::signOf(NodeId id, Order order, int depth) const
{
    id = m_equations.source(id);
    const Node& node = m_graph[id];
    if (node.variability <= Variability::Parameter)
        return m_graph.freeze(id) < 0 ? -1 : 1;
    if (depth == 0)
        return 0;
    const auto sign = [&](NodeId other) { return signOf(other, order, depth - 1); };
    if (m_equations.isNonNegative(id) || (id == order.high && sign(order.low) > 0))
        return 1;
    if (id == order.low && (m_graph.isConstant(order.high, 0) || sign(order.high) < 0))
        return -1;
    const auto isDifference = [&](NodeId a, NodeId b) {
        return m_equations.source(node.operands[0]) == a && m_equations.source(node.operands[1]) == b;
    };
    switch (node.op) {
    case Op::Neg:
        return -sign(node.operands[0]);
    case Op::Mul:
    case Op::Div:
        return sign(node.operands[0]) * sign(node.operands[1]);
    case Op::Sub:
        return isDifference(order.high, order.low) ? 1 : isDifference(order.low, order.high) ? -1 : 0;
    default:
        return 0;
    }
}

} // namespace understudy
