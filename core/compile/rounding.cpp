#include "core/compile/rounding.h"

#include <limits>
#include <unordered_map>

namespace understudy {

std::vector<NodeId> withoutRounding(Graph& graph, std::span<const NodeId> roots)
{
    const NodeId zero = graph.constant(0);
    std::unordered_map<NodeId, NodeId> errors; // In units of rounding.
    const auto error = [&](NodeId id) { return errors.try_emplace(id, zero).first->second; };
    const auto size = [&](NodeId id) { return graph.make(Op::Abs, id); };
    for (const NodeId id : continuousCone(graph, roots)) {
        const Node node = graph[id];
        const auto [a, b, c] = node.operands;
        if (node.variability != Variability::Continuous)
            continue;
        if (node.op == Op::Add || node.op == Op::Sub) {
            errors[id] = graph.make(Op::Add, graph.make(Op::Add, error(a), error(b)), size(id));
        } else if (node.op == Op::Mul) {
            const NodeId first = graph.make(Op::Mul, error(a), size(b));
            errors[id] = graph.make(Op::Add, first, graph.make(Op::Mul, error(b), size(a)));
        } else if (node.op == Op::Div) {
            errors[id] = graph.make(Op::Div, error(a), size(b));
        } else if (node.op == Op::Select) {
            errors[id] = graph.make(Op::Select, a, error(b), error(c));
        } else if (node.op == Op::Neg || node.op == Op::Abs) {
            errors[id] = error(a);
        }
    }
    std::vector<NodeId> cleaned;
    for (const NodeId root : roots) {
        const NodeId bound = graph.make(Op::Mul, error(root), graph.constant(std::numeric_limits<double>::epsilon()));
        cleaned.push_back(graph.make(Op::Select, graph.make(Op::Less, size(root), bound), zero, root));
    }
    return cleaned;
}

} // namespace understudy
