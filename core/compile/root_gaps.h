#pragma once

#include "core/compile/equations.h"

#include <unordered_map>

namespace understudy {

/// A gap is a quantity that is compared with 0 and whose root is taken, as the pressure drop over an orifice is.
/// Near 0 the root magnifies its rounding errors without bound, so a loop solves for the root instead.
class RootGaps {
public:
    RootGaps(const Equations& equations, NodeId rawSize);

    /// The raw roots that are taken of a node; none unless it is a gap.
    std::span<const NodeId> rootsOf(NodeId id) const;
    /// As Graph::operand(), but for a gap a − b, both a < b and b − a are worked out from the gap and 0.
    NodeId operand(NodeId id, int k) const;
    /// The raw constant 0, which may be newer than the blocks' equations.
    NodeId zero() const { return m_zero; }

private:
    using Sides = std::pair<NodeId, NodeId>;

    Sides sidesOf(NodeId id) const;
    void addFactors(NodeId id, NodeId root, int depth = 8);

    const Equations& m_equations;
    const Graph& m_graph;
    NodeId m_zero;
    std::multimap<Sides, NodeId> m_bySides; ///< Comparisons and differences.
    std::unordered_map<NodeId, std::vector<NodeId>> m_roots;
    std::unordered_map<NodeId, Sides> m_restated;
};

} // namespace understudy
