#include "core/expr/derivative.h"

#include <algorithm>
#include <numbers>
#include <unordered_map>

namespace understudy {
namespace {

class Differentiator {
public:
    Differentiator(Graph& graph, int first, int last) : m_graph(graph), m_first(first), m_last(last) {}

    const Gradient& of(NodeId id) { return m_gradients[id]; }
    std::size_t terms() const { return m_terms; }

    void assume(NodeId id, Gradient gradient) { m_gradients[id] = std::move(gradient); }

    /// Its operands have been visited.
    void visit(NodeId id)
    {
        if (m_graph[id].variability == Variability::Continuous) {
            m_graph.setOwner(m_graph[id].owner);
            m_terms += (m_gradients[id] = derive(id)).size();
        }
    }

private:
    NodeId number(double value) { return m_graph.constant(value); }
    NodeId add(NodeId a, NodeId b) { return m_graph.make(Op::Add, a, b); }
    NodeId sub(NodeId a, NodeId b) { return m_graph.make(Op::Sub, a, b); }
    NodeId mul(NodeId a, NodeId b) { return m_graph.make(Op::Mul, a, b); }
    NodeId div(NodeId a, NodeId b) { return m_graph.make(Op::Div, a, b); }
    NodeId call(Op op, NodeId a) { return m_graph.make(op, a); }

    template <class Combine>
    Gradient merged(const Gradient& a, const Gradient& b, Combine combine)
    {
        Gradient result;
        const NodeId zero = number(0);
        for (auto i = a.begin(), j = b.begin(); i != a.end() || j != b.end();) {
            const int variable = j == b.end() ? i->first : i == a.end() ? j->first : std::min(i->first, j->first);
            const NodeId left = i != a.end() && i->first == variable ? (i++)->second : zero;
            const NodeId right = j != b.end() && j->first == variable ? (j++)->second : zero;
            if (const NodeId term = combine(left, right); term != zero)
                result.emplace_back(variable, term);
        }
        return result;
    }

    Gradient weighted(const Gradient& a, NodeId aWeight, const Gradient& b = {}, NodeId bWeight = 0)
    {
        return merged(a, b, [&](NodeId da, NodeId db) { return add(mul(aWeight, da), mul(bWeight, db)); });
    }

    Gradient chosen(NodeId condition, NodeId a, NodeId b)
    {
        return merged(of(a), of(b), [&](NodeId da, NodeId db) { return m_graph.make(Op::Select, condition, da, db); });
    }

    /// dy/da for y = op(a).
    NodeId slope(Op op, NodeId a, NodeId y)
    {
        const NodeId one = number(1);
        // clang-format off
        switch (op) {
        case Op::Neg: return number(-1);
        case Op::Abs: return m_graph.make(Op::Select, m_graph.make(Op::Less, a, number(0)), number(-1), one);
        case Op::Sqrt: return div(number(0.5), y);
        case Op::Exp: return y;
        case Op::Log: return div(one, a);
        case Op::Log10: return div(number(std::numbers::log10e), a);
        case Op::Sin: return call(Op::Cos, a);
        case Op::Cos: return call(Op::Neg, call(Op::Sin, a));
        case Op::Tan: return add(one, mul(y, y));
        case Op::Asin: return div(one, call(Op::Sqrt, sub(one, mul(a, a))));
        case Op::Acos: return div(number(-1), call(Op::Sqrt, sub(one, mul(a, a))));
        case Op::Atan: return div(one, add(one, mul(a, a)));
        case Op::Sinh: return call(Op::Cosh, a);
        case Op::Cosh: return call(Op::Sinh, a);
        case Op::Tanh: return sub(one, mul(y, y));
        default: return number(0);
        }
        // clang-format on
    }

    Gradient derive(NodeId y)
    {
        const Node node = m_graph[y];
        const auto [a, b, c] = node.operands;
        switch (node.op) {
        case Op::Time:
            return {{m_last, number(1)}};
        case Op::State:
            return node.index >= m_first && node.index < m_last ? Gradient{{node.index, number(1)}} : Gradient{};
        case Op::Add:
            return merged(of(a), of(b), [&](NodeId da, NodeId db) { return add(da, db); });
        case Op::Sub:
            return merged(of(a), of(b), [&](NodeId da, NodeId db) { return sub(da, db); });
        case Op::Mul:
            return weighted(of(a), b, of(b), a);
        case Op::Div: {
            const NodeId inverse = div(number(1), b);
            return merged(of(a), of(b), [&](NodeId da, NodeId db) { return mul(sub(da, mul(y, db)), inverse); });
        }
        case Op::Pow:
            return weighted(of(a), mul(b, m_graph.make(Op::Pow, a, sub(b, number(1)))), of(b),
                            mul(y, call(Op::Log, a)));
        case Op::Atan2: {
            const NodeId radius2 = add(mul(a, a), mul(b, b));
            return weighted(of(a), div(b, radius2), of(b), call(Op::Neg, div(a, radius2)));
        }
        case Op::Min:
            return chosen(m_graph.make(Op::Less, a, b), a, b);
        case Op::Max:
            return chosen(m_graph.make(Op::Less, b, a), a, b);
        case Op::Select:
            return chosen(a, b, c);
        case Op::FeedValue:
            return weighted(of(b), m_graph.make(Op::FeedSlope, a, b, noNode, node.index));
        case Op::Result:
            return throughCall(a, node.index);
        default:
            return isArithmetic(node.op) ? weighted(of(a), slope(node.op, a, y)) : Gradient{};
        }
    }

    Gradient throughCall(NodeId call, int row)
    {
        std::map<int, NodeId> sums;
        const auto include = [&](int column, NodeId weight) {
            for (const auto& [variable, term] : of(m_graph.operand(call, column))) {
                NodeId& sum = sums.try_emplace(variable, number(0)).first->second;
                sum = add(sum, mul(weight, term));
                ++m_terms;
            }
        };
        if (m_graph[call].op == Op::Multiply) {
            for (const auto& [column, weight] : m_graph.matrices()[m_graph.callTarget(call)].rows[row])
                include(column, number(weight));
        } else {
            const int inputs = m_graph.arity(call);
            for (int column = 0; column < inputs; ++column) {
                if (!of(m_graph.operand(call, column)).empty())
                    include(column, m_graph.make(Op::Result, sensitivity(call), noNode, noNode, row * inputs + column));
            }
        }
        return {sums.begin(), sums.end()};
    }

    NodeId sensitivity(NodeId loop)
    {
        const auto [entry, isNew] = m_sensitivities.try_emplace(loop);
        if (isNew) {
            const int unknowns = m_graph.callResults(loop) - 1;
            const int inputs = m_graph.arity(loop);
            std::vector<NodeId> operands(unknowns + inputs);
            for (int k = 0; k < unknowns + inputs; ++k)
                operands[k] = k < unknowns ? m_graph.make(Op::Result, loop, noNode, noNode, k)
                                           : m_graph.operand(loop, k - unknowns);
            entry->second = m_graph.call(Op::Sensitivity, m_graph.callTarget(loop), operands, unknowns * inputs);
        }
        return entry->second;
    }

    Graph& m_graph;
    int m_first;
    int m_last;
    std::unordered_map<NodeId, Gradient> m_gradients;
    std::map<NodeId, NodeId> m_sensitivities;
    std::size_t m_terms = 0;
};

} // namespace

std::optional<std::vector<Gradient>> gradients(Graph& graph, std::span<const NodeId> roots, int first, int last,
                                               std::size_t budget)
{
    Differentiator differentiator(graph, first, last);
    for (const NodeId id : continuousCone(graph, roots)) {
        differentiator.visit(id);
        if (differentiator.terms() > budget)
            return {};
    }
    std::vector<Gradient> rows;
    for (const NodeId root : roots)
        rows.push_back(differentiator.of(root));
    return rows;
}

NodeId timeDerivative(Graph& graph, NodeId root, const std::function<NodeId(NodeId)>& rateOf)
{
    Differentiator differentiator(graph, 0, 0);
    // An expression within one block is small, and postOrder() would take time for the whole graph.
    std::set<NodeId> cone;
    for (std::vector<NodeId> pending{root}; !pending.empty();) {
        const NodeId id = pending.back();
        pending.pop_back();
        const Op op = graph[id].op;
        if (op == Op::Mode || op == Op::Held || op == Op::Before || !cone.insert(id).second)
            continue;
        for (int k = 0; k < graph.arity(id); ++k)
            pending.push_back(graph.operand(id, k));
    }
    for (const NodeId id : cone) {
        if (graph[id].op == Op::State || graph[id].op == Op::Signal)
            differentiator.assume(id, {{0, rateOf(id)}});
        else
            differentiator.visit(id);
    }
    const Gradient& rate = differentiator.of(root);
    return rate.empty() ? graph.constant(0) : rate[0].second;
}

bool isAffine(const Graph& graph, std::span<const NodeId> roots, int states)
{
    std::set<NodeId> dependent;
    for (const NodeId id : continuousCone(graph, roots)) {
        const Node& node = graph[id];
        int count = node.op == Op::State && node.index < states ? 1 : 0;
        for (int k = 0; k < graph.arity(id); ++k)
            count += static_cast<int>(dependent.contains(graph.operand(id, k)));
        if (count == 0)
            continue;
        if (!keepsLines(node, count, [&](NodeId operand) { return dependent.contains(operand); }))
            return false;
        dependent.insert(id);
    }
    return true;
}

SparsePattern byColumns(Graph& graph, const std::vector<Gradient>& rows, std::vector<NodeId>& values)
{
    SparsePattern pattern{.size = static_cast<int>(rows.size()), .columnStart = {0}};
    std::vector<Gradient> columns(rows.size());
    for (int row = 0; row < pattern.size; ++row) {
        for (const auto& [column, value] : rows[row]) {
            if (column < pattern.size)
                columns[column].emplace_back(row, value);
        }
        if (columns[row].empty() || columns[row].back().first != row)
            columns[row].emplace_back(row, graph.constant(0));
    }
    for (const Gradient& column : columns) {
        for (const auto& [row, value] : column) {
            pattern.rows.push_back(row);
            values.push_back(value);
        }
        pattern.columnStart.push_back(static_cast<int>(pattern.rows.size()));
    }
    return pattern;
}

} // namespace understudy
