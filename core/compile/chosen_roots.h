#pragma once

#include "core/compile/equations.h"

#include <unordered_map>

namespace understudy {

/// Tells which roots are only taken where a comparison keeps their operand from going below 0, as in
/// `if(w > 0, sqrt(w), -sqrt(-w))`.
class ChosenRoots {
public:
    explicit ChosenRoots(const Equations& equations);

    /// For a raw Op::Sqrt or Op::Pow. The parameters whose signs it relies on become structural.
    bool contains(NodeId root) const;

private:
    /// `high` is at least `low`.
    struct Order {
        NodeId high;
        NodeId low;
    };

    bool keepsNonNegative(NodeId condition, bool holds, NodeId operand, int depth = 8) const;
    int signOf(NodeId id, Order order, int depth = 8) const;

    const Equations& m_equations;
    Graph& m_graph;
    std::unordered_multimap<NodeId, NodeId> m_conditions; ///< Under which a root of each operand is taken.
};

} // namespace understudy
