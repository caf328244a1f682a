#include "core/expr/expr.h"

#include "core/expr/graph.h"

#include <numbers>

namespace understudy {
namespace {

Graph* graphOf(std::initializer_list<Expr> operands)
{
    for (const Expr& operand : operands) {
        if (operand.graph() != nullptr)
            return operand.graph();
    }
    return nullptr;
}

Expr operation(Op op, Expr a)
{
    Graph* graph = a.graph();
    return graph == nullptr ? Expr(apply(op, *a.constant(), 0, 0)) : Expr(*graph, graph->make(op, a.idIn(*graph)));
}

Expr operation(Op op, Expr a, Expr b)
{
    if (Graph* graph = graphOf({a, b})) {
        const NodeId first = a.idIn(*graph);
        return {*graph, graph->make(op, first, b.idIn(*graph))};
    }
    // Among plain numbers nothing else would report a NaN that a comparison hides.
    return std::isunordered(*a.constant(), *b.constant()) ? NAN : apply(op, *a.constant(), *b.constant(), 0);
}

Expr partial(Op op, Expr a, std::optional<Expr> b = {})
{
    const Expr value = b ? operation(op, a, *b) : operation(op, a);
    if (Graph* graph = value.graph())
        graph->notePartial(op, value.idIn(*graph), a.idIn(*graph), b ? b->idIn(*graph) : noNode);
    return value;
}

/// Makes each change of a step function an event.
Expr mode(Expr steps)
{
    Graph* graph = steps.graph();
    return graph == nullptr ? steps : Expr(*graph, graph->make(Op::Mode, steps.idIn(*graph), graph->active()));
}

Expr fromList(Op op, std::span<const double> list, Expr a)
{
    Graph* graph = a.graph();
    if (graph == nullptr)
        return lookUp(op, {list.begin(), list.end()}, *a.constant());
    return {*graph, graph->make(op, a.idIn(*graph), noNode, noNode, graph->addList(list))};
}

bool isNonNegative(Expr a)
{
    return a.graph() != nullptr ? (*a.graph())[a.idIn(*a.graph())].isNonNegative : *a.constant() >= 0;
}

Expr markedNonNegative(Expr a, bool known = true)
{
    if (known && a.graph() != nullptr && !a.constant())
        a.graph()->markNonNegative(a.idIn(*a.graph()));
    return a;
}

bool hasFactor(const Graph& graph, NodeId product, NodeId factor, int depth = 4)
{
    const Node& node = graph[product];
    const auto has = [&](int k) { return depth > 0 && hasFactor(graph, node.operands[k], factor, depth - 1); };
    return product == factor || ((node.op == Op::Neg || node.op == Op::Div) && has(0)) ||
           (node.op == Op::Mul && (has(0) || has(1)));
}

/// u·|u|, the law of drag and of turbulent flow, has no corner, so there its abs needs no event.
Expr smoothedBy(Expr a, Expr other)
{
    Graph* graph = a.graph();
    if (graph == nullptr || other.graph() == nullptr)
        return a;
    const NodeId inner = graph->operandOfAbs(a.idIn(*graph));
    return inner != noNode && hasFactor(*graph, other.idIn(*graph), inner) ? Expr(*graph, graph->make(Op::Abs, inner))
                                                                           : a;
}

} // namespace

NodeId Expr::idIn(Graph& graph) const
{
    return m_graph != nullptr ? m_id : graph.constant(m_number);
}

std::optional<double> Expr::constant() const
{
    if (m_graph == nullptr)
        return m_number;
    const Node& node = (*m_graph)[m_id];
    return node.op == Op::Constant ? std::optional(node.value) : std::nullopt;
}

double frozen(Expr a)
{
    return a.graph() != nullptr ? a.graph()->freeze(a.idIn(*a.graph())) : *a.constant();
}

Expr operator+(Expr a, Expr b)
{
    return operation(Op::Add, a, b);
}

Expr operator-(Expr a, Expr b)
{
    return operation(Op::Sub, a, b);
}

Expr operator*(Expr a, Expr b)
{
    return operation(Op::Mul, smoothedBy(a, b), smoothedBy(b, a));
}

Expr operator/(Expr a, Expr b)
{
    return partial(Op::Div, a, b);
}

Expr operator-(Expr a)
{
    return operation(Op::Neg, a);
}

Expr pow(Expr base, Expr exponent)
{
    return partial(Op::Pow, base, exponent);
}

Expr sqrt(Expr a)
{
    return partial(Op::Sqrt, a);
}

Expr exp(Expr a)
{
    return operation(Op::Exp, a);
}

Expr log(Expr a)
{
    return partial(Op::Log, a);
}

Expr log10(Expr a)
{
    return partial(Op::Log10, a);
}

Expr sin(Expr a)
{
    return operation(Op::Sin, a);
}

Expr cos(Expr a)
{
    return operation(Op::Cos, a);
}

Expr tan(Expr a)
{
    return operation(Op::Tan, a);
}

Expr asin(Expr a)
{
    return partial(Op::Asin, a);
}

Expr acos(Expr a)
{
    return partial(Op::Acos, a);
}

Expr atan(Expr a)
{
    return operation(Op::Atan, a);
}

Expr sinh(Expr a)
{
    return operation(Op::Sinh, a);
}

Expr cosh(Expr a)
{
    return operation(Op::Cosh, a);
}

Expr tanh(Expr a)
{
    return operation(Op::Tanh, a);
}

Expr atan2(Expr y, Expr x)
{
    // Left of the origin the angle jumps by a turn as y changes sign. Each half plane is smooth until that event.
    const Expr side = select(y < 0, -1, 1);
    return select(x < 0, side * std::numbers::pi - operation(Op::Atan2, y, -x), operation(Op::Atan2, y, x));
}

Expr operator<(Expr a, Expr b)
{
    return mode(operation(Op::Less, a, b));
}

Expr operator<=(Expr a, Expr b)
{
    return !(b < a);
}

Expr operator>(Expr a, Expr b)
{
    return b < a;
}

Expr operator>=(Expr a, Expr b)
{
    return !(a < b);
}

Expr equal(Expr a, Expr b)
{
    return !(a < b || b < a);
}

Expr isTrue(Expr a)
{
    Graph* graph = a.graph();
    return graph != nullptr && (*graph)[a.idIn(*graph)].isCondition ? a : a < 0 || a > 0;
}

Expr min(Expr a, Expr b)
{
    return markedNonNegative(select(b < a, b, a), isNonNegative(a) && isNonNegative(b));
}

Expr max(Expr a, Expr b)
{
    return markedNonNegative(select(a < b, b, a), isNonNegative(a) || isNonNegative(b));
}

Expr clamp(Expr a, Expr low, Expr high)
{
    return markedNonNegative(select(a > high, high, select(a < low, low, a)), isNonNegative(low));
}

Expr abs(Expr a)
{
    return markedNonNegative(select(a < 0, -a, a));
}

Expr sign(Expr a)
{
    return (a > 0) - (a < 0);
}

Expr floor(Expr a)
{
    return mode(operation(Op::Floor, a));
}

Expr mod(Expr a, Expr divisor)
{
    return markedNonNegative(a - divisor * floor(a / divisor), isNonNegative(divisor));
}

Expr operator!(Expr condition)
{
    return select(condition, 0, 1);
}

Expr operator&&(Expr a, Expr b)
{
    return select(a, b, 0);
}

Expr operator||(Expr a, Expr b)
{
    return select(a, 1, b);
}

Expr select(Expr condition, Expr whenTrue, Expr whenFalse)
{
    if (const auto known = condition.constant())
        return std::isnan(*known) ? condition : *known != 0 ? whenTrue : whenFalse;
    Graph& graph = *condition.graph();
    const NodeId first = whenTrue.idIn(graph);
    return {graph, graph.make(Op::Select, condition.idIn(graph), first, whenFalse.idIn(graph))};
}

Expr quietClamp(Expr a, Expr low, Expr high)
{
    return operation(Op::Max, low, operation(Op::Min, high, a)); // In this order a NaN comes through.
}

Expr random(Expr position, Expr seed)
{
    return operation(Op::Random, position, seed);
}

Expr countReached(std::span<const double> edges, Expr a)
{
    return edges.empty() ? 0 : mode(fromList(Op::Count, edges, a));
}

Expr element(std::span<const double> values, Expr index)
{
    return fromList(Op::Element, values, index);
}

std::vector<Expr> multiply(const std::vector<std::vector<double>>& matrix, const std::vector<Expr>& vector)
{
    ConstantMatrix sparse{.columns = static_cast<int>(vector.size())};
    std::size_t entries = 0;
    for (const std::vector<double>& row : matrix) {
        auto& kept = sparse.rows.emplace_back();
        for (int j = 0; j < sparse.columns; ++j) {
            if (row[j] != 0)
                kept.emplace_back(j, row[j]);
        }
        entries += kept.size();
    }

    std::vector<Expr> product;
    // Written out, a small or thin product is faster than a call, and shows the compiler what depends on what.
    Graph* graph = entries > 400 && entries > 8 * matrix.size() ? vector.front().graph() : nullptr;
    if (graph == nullptr) {
        for (const auto& row : sparse.rows) {
            Expr& sum = product.emplace_back(0);
            for (const auto& [j, weight] : row)
                sum = sum + weight * vector[j];
        }
        return product;
    }
    std::vector<NodeId> operands;
    operands.reserve(vector.size());
    for (const Expr& entry : vector)
        operands.push_back(entry.idIn(*graph));
    const int rows = static_cast<int>(matrix.size());
    const NodeId call = graph->call(Op::Multiply, graph->addMatrix(std::move(sparse)), std::move(operands), rows);
    for (int i = 0; i < rows; ++i)
        product.emplace_back(*graph, graph->make(Op::Result, call, noNode, noNode, i));
    return product;
}

} // namespace understudy
