#include "core/compile/cone.h"

#include <algorithm>

namespace understudy {
namespace {

class ConeFinder {
public:
    explicit ConeFinder(const Equations& equations)
        : m_equations(equations), m_graph(*equations.graph), m_watched(m_graph.size()),
          m_feedSeen(equations.feeds.size())
    {
        m_cone.contains.resize(m_graph.size());
    }

    Cone find(std::span<const NodeId> roots)
    {
        for (const NodeId root : roots)
            reach(root, true);
        while (!m_pending.empty()) {
            const auto [id, watched] = m_pending.back();
            m_pending.pop_back();
            enter(id, watched);
        }
        for (std::vector<int>* found :
             {&m_cone.states, &m_cone.memories, &m_cone.feeds, &m_cone.lockStep, &m_cone.watchedModes}) {
            std::ranges::sort(*found);
            found->erase(std::unique(found->begin(), found->end()), found->end());
        }
        return std::move(m_cone);
    }

private:
    void reach(NodeId id, bool watched)
    {
        if (id == noNode || (watched ? m_watched[id] : m_cone.contains[id]))
            return;
        m_cone.contains[id] = true;
        m_watched[id] = watched;
        m_pending.emplace_back(id, watched);
    }

    void enter(NodeId id, bool watched)
    {
        const Node& node = m_graph[id];
        for (int k = 0; k < m_graph.arity(id); ++k)
            reach(m_graph.operand(id, k), node.op == Op::Before || (watched && node.op != Op::Sampled));
        if (node.op == Op::Signal) {
            reach(m_equations.signals[node.index], watched);
        } else if (node.op == Op::Mode && watched) {
            m_cone.watchedModes.push_back(id);
        } else if (node.op == Op::State) {
            const Equations::State& state = m_equations.states[node.index];
            m_cone.states.push_back(node.index);
            reach(state.initial, false);
            reach(state.derivative, true);
            reach(state.afterReset, true);
        } else if (const int memory = node.index - m_equations.firstMemorySlot; node.op == Op::Slot && memory >= 0) {
            m_cone.memories.push_back(memory);
            reach(m_equations.memories[memory].initial, false);
            reach(m_equations.memories[memory].latched, true);
            reach(m_equations.memories[memory].remembered, true);
        } else if (isFeedRead(node.op) && !m_feedSeen[node.index]) {
            enterFeed(node.index);
        }
    }

    void enterFeed(int index)
    {
        m_feedSeen[index] = true;
        m_cone.feeds.push_back(index);
        const Equations::Feed& feed = m_equations.feeds[index];
        for (const NodeId id : {feed.delayed, feed.delay, feed.longest})
            reach(id, true);
        if (feed.outside >= 0 && m_equations.outside[feed.outside].inLoop) {
            m_cone.lockStep.push_back(feed.outside);
            for (const NodeId input : m_equations.outside[feed.outside].inputs)
                reach(input, true);
        }
    }

    const Equations& m_equations;
    const Graph& m_graph;
    Cone m_cone;
    std::vector<bool> m_watched;
    std::vector<bool> m_feedSeen;
    std::vector<std::pair<NodeId, bool>> m_pending;
};

} // namespace

Cone coneOf(const Equations& equations, std::span<const NodeId> roots)
{
    return ConeFinder(equations).find(roots);
}

} // namespace understudy
