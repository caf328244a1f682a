#pragma once

#include <algorithm>
#include <span>
#include <vector>

namespace understudy {

/// Finds the strongly connected components of a directed graph (Tarjan 1972), on demand and without recursion.
class ComponentFinder {
public:
    explicit ComponentFinder(std::size_t vertices) : m_low(vertices, unseen) {}

    /// Calls `found(members, isCycle)` for each new component that `root` reaches, after those that it reaches itself.
    /// `successor(v, k)` gives the k-th vertex that v points to, and −1 after the last.
    template <class Successor, class Found>
    void visit(int root, Successor successor, Found found)
    {
        if (m_low[root] == unseen)
            enter(root);
        while (!m_path.empty()) {
            Step& step = m_path.back();
            const int next = successor(step.vertex, step.edge);
            if (next >= 0 && m_low[next] == unseen) {
                enter(next); // The edge is looked at again on the way back.
            } else if (next >= 0) {
                step.onCycle = step.onCycle || m_low[next] != done;
                m_low[step.vertex] = std::min(m_low[step.vertex], m_low[next]);
                ++step.edge;
            } else {
                const Step left = step;
                m_path.pop_back();
                if (m_low[left.vertex] == left.depth) {
                    const auto members = std::span<const int>(m_open).subspan(left.depth);
                    found(members, left.onCycle);
                    for (const int member : members)
                        m_low[member] = done;
                    m_open.resize(left.depth);
                }
            }
        }
    }

private:
    static constexpr int unseen = -1;
    static constexpr int done = 0x7FFFFFFF;

    struct Step {
        int vertex;
        int depth; ///< Its place in m_open.
        int edge = 0;
        bool onCycle = false;
    };

    void enter(int vertex)
    {
        m_low[vertex] = static_cast<int>(m_open.size());
        m_path.push_back({vertex, m_low[vertex]});
        m_open.push_back(vertex);
    }

    std::vector<int> m_low;
    std::vector<int> m_open;
    std::vector<Step> m_path;
};

} // namespace understudy
