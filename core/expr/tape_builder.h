#pragma once

#include "core/expr/graph.h"

#include <functional>

namespace understudy {

struct SlotStore {
    int slot;
    NodeId value;
};

/// Puts expressions in an order in which they can be evaluated.
class TapeBuilder {
public:
    /// The slot that holds a node's value already, or −1 if the tape must work it out.
    using SlotOf = std::function<int(NodeId)>;

    explicit TapeBuilder(const Graph& graph) : m_graph(graph) {}

    Tape build(std::span<const NodeId> outputs, std::span<const SlotStore> stores = {}, const SlotOf& slotOf = {});

private:
    int emit(Tape& tape, NodeId id, int slot);

    const Graph& m_graph;
    std::vector<int> m_valueOf; ///< By node; −1 between builds.
};

} // namespace understudy
