#pragma once

#include "core/compile/lowering.h"

namespace understudy {

/// Derives a system's Jacobian: at once where that is cheap, and otherwise when a method first asks for it.
class JacobianSource {
public:
    /// `cachedSlots` hold the discrete values that the system's other tapes use.
    JacobianSource(std::shared_ptr<Graph> graph, std::vector<NodeId> derivatives, std::vector<LoopEquations> loops,
                   std::unordered_map<NodeId, int> cachedSlots, bool nativeCode);

    const Jacobian& get();

private:
    void derive(std::size_t budget);

    std::shared_ptr<Graph> m_graph;
    std::vector<NodeId> m_derivatives;
    std::vector<LoopEquations> m_loops;
    std::unordered_map<NodeId, int> m_cachedSlots;
    bool m_nativeCode;
    std::optional<Jacobian> m_jacobian;
};

} // namespace understudy
