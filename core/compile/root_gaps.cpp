#include "core/compile/root_gaps.h"

#include <algorithm>

namespace understudy {

RootGaps::RootGaps(const Equations& equations, NodeId rawSize)
    : m_equations(equations), m_graph(*equations.graph), m_zero(equations.graph->constant(0))
{
    std::vector<NodeId> roots;
    for (NodeId id = 0; id < rawSize; ++id) {
        const Node& node = m_graph[id];
        if (node.variability == Variability::Continuous &&
            (node.op == Op::Sqrt || (node.op == Op::Pow && !m_graph[node.operands[1]].isWhole())))
            roots.push_back(id);
    }
    for (NodeId id = 0; id < rawSize && !roots.empty(); ++id) {
        if (m_graph[id].op == Op::Less || m_graph[id].op == Op::Sub)
            m_bySides.emplace(sidesOf(id), id);
    }
    for (const NodeId root : roots)
        addFactors(m_graph[root].operands[0], root);
}

RootGaps::Sides RootGaps::sidesOf(NodeId id) const
{
    return {m_equations.source(m_graph[id].operands[0]), m_equations.source(m_graph[id].operands[1])};
}

void RootGaps::addFactors(NodeId id, NodeId root, int depth)
{
    id = m_equations.source(id);
    const Node& node = m_graph[id];
    if (node.variability != Variability::Continuous || depth == 0)
        return;
    const auto sharing = [this](Sides sides) {
        std::vector<NodeId> found;
        for (const Sides& key : {sides, Sides{sides.second, sides.first}}) {
            for (auto [entry, end] = m_bySides.equal_range(key); entry != end; ++entry)
                found.push_back(entry->second);
        }
        return found;
    };
    const auto isCompared = [&](Sides sides) {
        return std::ranges::any_of(sharing(sides), [this](NodeId other) { return m_graph[other].op == Op::Less; });
    };

    if (const auto restated = m_restated.find(id); restated != m_restated.end()) {
        m_roots[restated->second.first == m_zero ? restated->second.second : restated->second.first].push_back(root);
    } else if (node.op == Op::Sub && isCompared(sidesOf(id))) {
        m_roots[id].push_back(root);
        for (const NodeId other : sharing(sidesOf(id))) {
            if (!m_roots.contains(other))
                m_restated.emplace(other, sidesOf(other) == sidesOf(id) ? Sides{id, m_zero} : Sides{m_zero, id});
        }
    } else if (isCompared({id, m_zero})) {
        m_roots[id].push_back(root);
    } else if (node.op == Op::Neg || node.op == Op::Abs || node.op == Op::Div) {
        addFactors(node.operands[0], root, depth - 1);
    } else if (node.op == Op::Mul || node.op == Op::Select) {
        const int first = node.op == Op::Select ? 1 : 0;
        addFactors(node.operands[first], root, depth - 1);
        addFactors(node.operands[first + 1], root, depth - 1);
    }
}

std::span<const NodeId> RootGaps::rootsOf(NodeId id) const
{
    const auto found = m_roots.find(id);
    return found == m_roots.end() ? std::span<const NodeId>() : found->second;
}

NodeId RootGaps::operand(NodeId id, int k) const
{
    const auto found = m_restated.find(id);
    return found == m_restated.end() ? m_graph.operand(id, k) : k == 0 ? found->second.first : found->second.second;
}

} // namespace understudy
