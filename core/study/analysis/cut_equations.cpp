#include "core/study/analysis/cut_equations.h"

#include <numeric>

namespace understudy {
namespace {

using Kind = Quantity::Kind;

class Cutter {
public:
    Cutter(const Equations& equations, const Netlist& netlist)
        : m_whole(equations), m_netlist(netlist), m_graph(*equations.graph), m_cut{equations}
    {
    }

    CutEquations cut()
    {
        for (const Equations::StandIn& standIn : m_whole.standIns) {
            m_cut.equations.signals[standIn.signal] = standIn.value;
            if (standIn.gap >= 0)
                m_cut.equations.memories[standIn.gap].remembered = noNode;
        }
        m_cut.equations.states.clear();
        for (int k = 0; k < std::ssize(m_whole.states); ++k) {
            const Equations::State& state = m_whole.states[k];
            add(Kind::State, state.info.block, m_graph.leaf(Op::State, k), state.derivative);
            m_cut.equations.states.back().afterReset = state.afterReset;
        }
        addPorts();
        m_replaced.resize(m_graph.size());
        std::iota(m_replaced.begin(), m_replaced.end(), 0);
        findPeriods();
        for (NodeId id = 0; id < std::ssize(m_replaced); ++id)
            m_replaced[id] = replacement(id);
        redirect();
        return std::move(m_cut);
    }

private:
    NodeId add(Kind kind, int block, NodeId original, NodeId function, double seconds = 0)
    {
        const int index = static_cast<int>(m_cut.quantities.size());
        const std::string path = m_netlist.pathOf(block);
        m_cut.quantities.push_back({kind, path, path, seconds});
        m_cut.originals.push_back(original);
        m_cut.delays.push_back(noNode);
        m_cut.equations.states.push_back({{block}, m_graph.constant(0), function});
        return m_graph.leaf(Op::State, index);
    }

    void addPorts()
    {
        for (int index = 0; index < std::ssize(m_netlist.levels[0].inner.diagram->blocks); ++index) {
            const Instance& instance = m_netlist.instances[index];
            if (instance.block->type == "Inport") {
                const NodeId read = m_whole.signals[m_netlist.nets[instance.firstOutput].firstSignal];
                m_inputs[read] = add(Kind::Input, index, read, m_graph.constant(0));
            } else if (instance.block->type == "Outport") {
                const Net& net = m_netlist.nets[instance.inputs[0]];
                for (int k = 0; k < net.width; ++k) {
                    const NodeId value = m_whole.signals[net.firstSignal + k];
                    add(Kind::Output, index, value, value);
                }
            }
        }
    }

    /// A node has a period if its own block makes it from a tick.
    void findPeriods()
    {
        m_periods.assign(m_replaced.size(), 0);
        for (const auto& [period, tick] : m_whole.ticks) {
            m_periods[tick] = m_graph[period].value;
            m_replaced[tick] = m_graph.constant(1);
        }
        for (NodeId id = 0; id < std::ssize(m_periods); ++id) {
            for (int k = 0; k < m_graph.arity(id); ++k)
                m_periods[id] = std::max(m_periods[id], m_periods[m_graph.operand(id, k)]);
        }
    }

    /// The history that this node reads once the delay has passed, or null.
    const Equations::Feed* delayBehind(const Node& node) const
    {
        for (int k = 1; k < 3 && node.op == Op::Select; ++k) {
            const Node& branch = m_graph[node.operands[k]];
            if (branch.op == Op::FeedValue && m_whole.feeds[branch.index].delayed != noNode)
                return &m_whole.feeds[branch.index];
        }
        return nullptr;
    }

    /// Whether a tick only ever sets it to one value.
    bool isFlag(const Equations::Memory& memory) const
    {
        const Node& next = m_graph[memory.remembered];
        return next.op == Op::Select && m_graph[next.operands[1]].op == Op::Constant;
    }

    NodeId replacement(NodeId id)
    {
        const Node node = m_graph[id];
        m_graph.setOwner(node.owner);
        if (m_replaced[id] != id)
            return m_replaced[id];
        if (m_inputs.contains(id))
            return m_inputs[id];
        if (const Equations::Feed* feed = delayBehind(node)) {
            const NodeId delayed = add(Kind::Delay, feed->block, id, feed->delayed);
            m_cut.delays.back() = feed->delay;
            return delayed;
        }
        if (node.op == Op::Held && m_periods[id] > 0)
            return add(Kind::Sampler, node.owner, id, node.operands[0], m_periods[id]);
        if (node.op == Op::Slot && node.index >= m_whole.firstMemorySlot) {
            const Equations::Memory& memory = m_whole.memories[node.index - m_whole.firstMemorySlot];
            if (memory.latched == noNode && memory.remembered != noNode && m_periods[memory.remembered] > 0 &&
                !isFlag(memory))
                return add(Kind::Memory, memory.block, id, memory.remembered, m_periods[memory.remembered]);
        }
        std::vector<NodeId> operands;
        bool changed = false;
        for (int k = 0; k < m_graph.arity(id); ++k) {
            operands.push_back(m_replaced[m_graph.operand(id, k)]);
            changed = changed || operands.back() != m_graph.operand(id, k);
        }
        return changed ? m_graph.remake(id, operands) : id;
    }

    void redirect()
    {
        const auto follow = [this](std::initializer_list<NodeId*> uses) {
            for (NodeId* use : uses)
                *use = *use == noNode ? noNode : m_replaced[*use];
        };
        Equations& cut = m_cut.equations;
        for (NodeId& signal : cut.signals)
            follow({&signal});
        for (NodeId& delay : m_cut.delays)
            follow({&delay});
        for (Equations::State& state : cut.states)
            follow({&state.derivative, &state.afterReset});
        for (Equations::Memory& memory : cut.memories) {
            follow({&memory.latched, &memory.remembered});
            memory.initial = m_graph.constant(0);
        }
        for (Equations::Expected& expected : cut.expectations)
            follow({&expected.condition, &expected.shown});
        m_graph.setOwner(-1);
    }

    const Equations& m_whole;
    const Netlist& m_netlist;
    Graph& m_graph;
    CutEquations m_cut;
    std::map<NodeId, NodeId> m_inputs;
    std::vector<NodeId> m_replaced; ///< By node, as are the periods.
    std::vector<double> m_periods;
};

} // namespace

CutEquations cutOpen(const Equations& equations, const Netlist& netlist)
{
    return Cutter(equations, netlist).cut();
}

} // namespace understudy
