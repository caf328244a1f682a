#pragma once

#include "core/compile/lowering.h"

namespace understudy {

/// Collects what must stay at least 0 between events. One that is a straight line in time becomes a known breakpoint.
class GuardCollector {
public:
    struct Entry {
        NodeId value;
        Guard info;
    };

    GuardCollector(Graph& graph, Lowering& lowering) : m_graph(graph), m_lowering(lowering) {}

    /// For a raw Op::Mode.
    void addMode(NodeId mode);
    /// Both expressions are lowered.
    void add(NodeId margin, NodeId active, Guard info);

    const std::vector<Entry>& watched() const { return m_watched; }
    /// Each value is the time of an event.
    const std::vector<Entry>& scheduled() const { return m_scheduled; }
    /// See System::timeOffset. It counts in the modes so far, and these phases of the guards.
    NodeId timeOffset(std::span<const NodeId> phases);

private:
    struct Line {
        NodeId atZero;
        NodeId slope;
    };
    std::optional<Line> lineOf(NodeId root);
    std::optional<Line> combineLines(NodeId id);
    NodeId offsetOf(NodeId id);

    Graph& m_graph;
    Lowering& m_lowering;
    std::unordered_map<NodeId, std::optional<Line>> m_lines;
    std::set<std::pair<NodeId, NodeId>> m_seen;
    std::vector<std::pair<NodeId, NodeId>> m_compared; ///< The two sides of each mode, or its one operand twice.
    std::vector<Entry> m_watched;
    std::vector<Entry> m_scheduled;
};

/// See Probe.
struct Features {
    std::vector<NodeId> phases;
    std::vector<NodeId> pivots;
};

/// With `ofTimeAlone`, only those that depend on no state and no feed.
Features featuresOf(Graph& graph, std::span<const NodeId> roots, bool ofTimeAlone);

/// The z of each exp(−z²), tanh(z) and cosh(z) that the roots depend on.
std::vector<NodeId> bellsOf(Graph& graph, std::span<const NodeId> roots);

} // namespace understudy
