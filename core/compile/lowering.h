#pragma once

#include "core/compile/chosen_roots.h"
#include "core/compile/components.h"
#include "core/compile/cone.h"
#include "core/compile/root_gaps.h"
#include "core/expr/tape_builder.h"

#include <unordered_map>

namespace understudy {

/// Which value of an expression is meant.
enum class When : std::uint8_t {
    BetweenEvents, ///< With modes and held values read from their slots.
    AtInstant,
    JustAfterInstant, ///< As comparisons see it.
    AtStart,          ///< With states and memories replaced by their initial values.
    JustAfterStart,
};

/// An algebraic loop as expressions. State k is unknown k, and the states after them are the inputs.
struct LoopEquations {
    Loop loop; ///< Without its tapes.
    std::vector<NodeId> residuals;
    std::vector<NodeId> jacobian;
    NodeId call = noNode;
};

/// Turns the blocks' equations into expressions that tapes can evaluate: it follows the wires, freezes modes, and
/// makes a call for each true algebraic loop. `rawSize` is the graph's size before any lowering.
class Lowering {
public:
    Lowering(const Equations& equations, const Netlist& netlist, const Cone& cone, NodeId rawSize);

    NodeId lower(NodeId raw, When when);
    /// One side of a raw comparison, between events.
    NodeId lowerSide(NodeId raw, int k) { return lower(m_gaps.operand(raw, k), When::BetweenEvents); }
    /// Call last: lowers what the stores need.
    void finish();

    /// Whether a loop takes the root of this raw node only while a mode keeps it at least 0.
    bool isChosenBase(NodeId raw) const { return m_chosenBases.contains(raw); }

    int newSlot() { return m_slots++; }
    int slots() const { return m_slots; }
    const std::vector<SlotStore>& beforeStores() const { return m_beforeStores; }
    const std::vector<SlotStore>& instantStores() const { return m_instantStores; }
    const std::vector<LoopEquations>& loops() const { return m_loops; }

private:
    static constexpr int whens = 5;
    using Values = std::unordered_map<int, NodeId>;
    struct Torn {
        std::vector<int> order; ///< The loop's vertices, each after those that it needs, but for the tears.
        std::vector<int> tears;
        int gaps = 0; ///< So many of the first tears are gaps.
    };

    int vertexOf(NodeId raw, When when) const;
    int successor(int vertex, int k) const;
    template <class ValueOf>
    NodeId combine(int vertex, ValueOf valueOf);
    NodeId rootInLoop(NodeId raw, bool isOdd);
    NodeId slotLeaf(int slot) { return m_graph.leaf(Op::Slot, slot, Variability::Discrete); }
    int slotIn(std::map<NodeId, int>& slots, NodeId key, std::vector<NodeId>& pending);

    bool isGap(int vertex) const;
    bool isAlwaysTorn(int vertex) const;
    std::vector<NodeId> tornValues(const Torn& torn, std::vector<NodeId> unknowns);
    Torn tear(std::span<const int> members) const;
    Values evaluateTorn(const Torn& torn, const std::vector<NodeId>& tears, const std::function<NodeId(NodeId)>& input);
    void lowerLoop(std::span<const int> members);
    std::vector<NodeId> solveDirectly(const Torn& torn, const LoopEquations& equations);

    const Equations& m_equations;
    const Netlist& m_netlist;
    Graph& m_graph;
    std::vector<int> m_localState;
    std::set<NodeId> m_signed; ///< Raw nodes whose sign is a mode.
    ChosenRoots m_chosenRoots;
    std::set<NodeId> m_chosenBases;
    RootGaps m_gaps;
    ComponentFinder m_finder;
    std::vector<NodeId> m_lowered; ///< By vertex: a raw node at one When.
    std::vector<NodeId> m_operands;
    int m_slots;
    std::map<NodeId, int> m_frozenSlots; ///< By their value at an instant.
    std::map<NodeId, int> m_beforeSlots; ///< By raw node, as are the guesses.
    std::map<NodeId, int> m_guessSlots;
    std::vector<NodeId> m_pendingFrozen, m_pendingBefore, m_pendingGuesses;
    std::vector<SlotStore> m_beforeStores;
    std::vector<SlotStore> m_instantStores;
    std::vector<LoopEquations> m_loops;
};

} // namespace understudy
