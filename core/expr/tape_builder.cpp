#include "core/expr/tape_builder.h"

#include "core/base/stop_scope.h"

#include <algorithm>

namespace understudy {
namespace {

int append(Tape& tape, const Instruction& instruction, int owner)
{
    tape.instructions.push_back(instruction);
    tape.owners.push_back(owner);
    return static_cast<int>(tape.instructions.size()) - 1;
}

template <class Item>
int appendTo(std::vector<Item>& items, Item item)
{
    items.push_back(std::move(item));
    return static_cast<int>(items.size()) - 1;
}

} // namespace

Tape TapeBuilder::build(std::span<const NodeId> outputs, std::span<const SlotStore> stores, const SlotOf& slotOf)
{
    std::vector<NodeId> roots(outputs.begin(), outputs.end());
    for (const SlotStore& store : stores)
        roots.push_back(store.value);
    const auto slotFor = [&](NodeId id) { return slotOf && m_graph.arity(id) > 0 ? slotOf(id) : -1; };
    const std::vector<NodeId> order = postOrder(m_graph, roots, [&](NodeId id) { return slotFor(id) >= 0; });

    Tape tape{.outputs = static_cast<int>(outputs.size())};
    m_valueOf.resize(m_graph.size(), -1);
    int written = 0;
    for (const NodeId id : order) {
        m_valueOf[id] = emit(tape, id, slotFor(id));
        // Each result is written as soon as it is known, which frees its register.
        for (; written < std::ssize(roots) && m_valueOf[roots[written]] >= 0; ++written) {
            const bool isOutput = written < tape.outputs;
            append(tape,
                   {isOutput ? Op::Output : Op::StoreSlot,
                    isOutput ? written : stores[written - tape.outputs].slot,
                    {m_valueOf[roots[written]], -1, -1}},
                   m_graph[roots[written]].owner);
        }
    }
    for (const NodeId id : order)
        m_valueOf[id] = -1;
    std::ranges::sort(tape.statesRead);
    return tape;
}

int TapeBuilder::emit(Tape& tape, NodeId id, int slot)
{
    StopScope::check();
    const Node& node = m_graph[id];
    if (slot >= 0)
        return append(tape, {Op::Slot, slot}, node.owner);
    if (isCall(node.op)) {
        const int count = m_graph.arity(id);
        const CallSite site{m_graph.callTarget(id), tape.callBufferSize, tape.callBufferSize + count};
        tape.callBufferSize += count + m_graph.callResults(id);
        for (int k = 0; k < count; ++k)
            append(tape, {Op::Argument, site.arguments + k, {m_valueOf[m_graph.operand(id, k)], -1, -1}}, node.owner);
        return append(tape, {node.op, appendTo(tape.calls, site)}, node.owner);
    }
    if (node.op == Op::Result) {
        const CallSite& site = tape.calls[tape.instructions[m_valueOf[node.operands[0]]].index];
        return append(tape, {Op::Result, site.results + node.index}, node.owner);
    }

    Instruction instruction{node.op, node.index};
    for (int k = 0; k < m_graph.arity(id); ++k)
        instruction.operands[k] = m_valueOf[node.operands[k]];
    if (node.op == Op::Constant)
        instruction.index = appendTo(tape.constants, node.value);
    else if (node.op == Op::Count || node.op == Op::Element)
        instruction.index = appendTo(tape.lists, m_graph.list(node.index));
    else if (node.op == Op::State)
        tape.statesRead.push_back(node.index);
    return append(tape, instruction, node.owner);
}

} // namespace understudy
