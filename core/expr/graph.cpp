#include "core/expr/graph.h"

#include "core/base/stop_scope.h"

#include <algorithm>
#include <bit>
#include <string_view>

namespace understudy {
namespace {

std::uint64_t constantBits(const Node& node)
{
    return node.op == Op::Constant ? std::bit_cast<std::uint64_t>(node.value) : 0;
}

std::uint32_t hashOf(const Node& node)
{
    std::uint64_t hash = constantBits(node) ^ static_cast<std::uint64_t>(node.op);
    for (const std::int32_t part : {node.index, node.operands[0], node.operands[1], node.operands[2]}) {
        hash = (hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15U;
        hash += static_cast<std::uint32_t>(part);
    }
    return static_cast<std::uint32_t>((hash * 0x9E3779B97F4A7C15U) >> 32);
}

bool alike(const Node& a, const Node& b)
{
    return a.op == b.op && a.index == b.index && a.operands == b.operands && constantBits(a) == constantBits(b);
}

} // namespace

Graph::Graph() : m_buckets(1024)
{
    m_active = constant(1);
}

int Graph::arity(NodeId id) const
{
    const Node& node = m_nodes[id];
    if (isCall(node.op))
        return static_cast<int>(m_calls[node.index].operands.size());
    return static_cast<int>(std::ranges::find(node.operands, noNode) - node.operands.begin());
}

NodeId Graph::operand(NodeId id, int k) const
{
    const Node& node = m_nodes[id];
    return isCall(node.op) ? m_calls[node.index].operands[k] : node.operands[k];
}

NodeId Graph::operandOfAbs(NodeId id) const
{
    const Node& node = m_nodes[id];
    if (node.op != Op::Select || !node.isNonNegative)
        return noNode;
    const Node& mode = m_nodes[node.operands[0]];
    const NodeId a = node.operands[2];
    const bool mirrors = m_nodes[node.operands[1]].op == Op::Neg && operand(node.operands[1], 0) == a;
    if (!mirrors || mode.op != Op::Mode || m_nodes[mode.operands[0]].op != Op::Less)
        return noNode;
    return operand(mode.operands[0], 0) == a && isConstant(operand(mode.operands[0], 1), 0) ? a : noNode;
}

NodeId Graph::intern(Node node)
{
    StopScope::check();
    if (m_nodes.size() * 2 > m_buckets.size()) {
        std::vector<Bucket> larger(m_buckets.size() * 2);
        for (const Bucket& bucket : m_buckets) {
            std::size_t i = bucket.hash;
            while (bucket.id != noNode && larger[i & (larger.size() - 1)].id != noNode)
                ++i;
            if (bucket.id != noNode)
                larger[i & (larger.size() - 1)] = bucket;
        }
        m_buckets = std::move(larger);
    }
    const std::uint32_t hash = hashOf(node);
    for (std::size_t i = hash;; ++i) {
        Bucket& bucket = m_buckets[i & (m_buckets.size() - 1)];
        if (bucket.id == noNode) {
            bucket = {hash, size()};
            node.owner = m_owner;
            m_nodes.push_back(node);
            return bucket.id;
        }
        if (bucket.hash == hash && alike(m_nodes[bucket.id], node))
            return bucket.id;
    }
}

NodeId Graph::constant(double value)
{
    // Adding 0 turns −0 into 0, which no user wants to see.
    return intern({.isCondition = value == 0 || value == 1, .isNonNegative = value >= 0, .value = value + 0.0});
}

NodeId Graph::leaf(Op op, int index, Variability variability, double value)
{
    return intern({.op = op, .variability = variability, .index = index, .value = value});
}

NodeId Graph::make(Op op, NodeId a, NodeId b, NodeId c, int index)
{
    if ((op == Op::Add || op == Op::Mul) && a > b)
        std::swap(a, b);
    Node node{.op = op, .index = index, .operands = {a, b, c}};
    std::array<double, 3> values{};
    for (int k = 0; k < 3 && node.operands[k] != noNode; ++k) {
        node.variability = std::max(node.variability, m_nodes[node.operands[k]].variability);
        values[k] = m_nodes[node.operands[k]].value;
    }

    if (op == Op::Mode || op == Op::Held || op == Op::Sampled || op == Op::Before) {
        if (m_nodes[a].variability <= Variability::Parameter)
            return a;
        node.isCondition = m_nodes[a].isCondition;
    } else if (isFeedRead(op) || op == Op::Result) {
        node.variability = std::max(node.variability, Variability::Discrete);
    } else {
        if (node.variability <= Variability::Parameter)
            node.value =
                isArithmetic(op) ? apply(op, values[0], values[1], values[2]) : lookUp(op, *m_lists[index], values[0]);
        if (node.variability == Variability::Constant)
            return constant(node.value);
        if (const NodeId simpler = simplified(op, a, b, c); simpler != noNode)
            return simpler;
        node.isCondition = op == Op::Select ? m_nodes[b].isCondition && m_nodes[c].isCondition
                                            : op == Op::Less || op == Op::LessEqual || op == Op::Equal;
    }
    return intern(node);
}

NodeId Graph::simplified(Op op, NodeId a, NodeId b, NodeId c)
{
    const auto negated = [this](NodeId id) { return m_nodes[id].op == Op::Neg ? m_nodes[id].operands[0] : noNode; };
    switch (op) {
    case Op::Neg:
        return negated(a);
    case Op::Add:
        for (const auto& [x, y] : {std::pair{a, b}, std::pair{b, a}}) {
            if (isConstant(y, 0))
                return x;
            if (negated(y) != noNode)
                return make(Op::Sub, x, negated(y));
        }
        return noNode;
    case Op::Sub:
        if (a == b)
            return constant(0);
        if (isConstant(a, 0))
            return make(Op::Neg, b);
        if (negated(b) != noNode)
            return make(Op::Add, a, negated(b));
        return isConstant(b, 0) ? a : noNode;
    case Op::Mul:
        for (const auto& [x, y] : {std::pair{a, b}, std::pair{b, a}}) {
            if (isConstant(y, 0))
                return y;
            if (isConstant(y, 1))
                return x;
            if (isConstant(y, -1))
                return make(Op::Neg, x);
        }
        return noNode;
    case Op::Div: {
        int exponent = 0;
        if (m_nodes[b].op == Op::Constant && std::abs(std::frexp(m_nodes[b].value, &exponent)) == 0.5)
            return make(Op::Mul, a, constant(1 / m_nodes[b].value)); // Exact, for a power of two.
        return isConstant(a, 0) && m_nodes[b].op == Op::Constant && m_nodes[b].value != 0 ? a : noNode;
    }
    case Op::Pow:
        return m_nodes[b].op == Op::Constant ? simplifiedPower(a, m_nodes[b].value) : noNode;
    case Op::Select:
        if (m_nodes[a].op == Op::Constant)
            return m_nodes[a].value != 0 ? b : c;
        if (m_nodes[a].isCondition && isConstant(b, 1) && isConstant(c, 0))
            return a;
        if (m_nodes[a].op == Op::Select && isConstant(operand(a, 1), 0) && isConstant(operand(a, 2), 1))
            return make(Op::Select, operand(a, 0), c, b);
        return b == c ? b : noNode;
    default:
        return noNode;
    }
}

/// Small multiples of a quarter become products and square roots, which are several times faster than pow().
NodeId Graph::simplifiedPower(NodeId base, double exponent)
{
    if (!(std::abs(exponent) <= 8) || std::floor(4 * exponent) != 4 * exponent)
        return noNode;
    if (exponent < 0)
        return make(Op::Div, constant(1), simplifiedPower(base, -exponent));
    const int quarters = static_cast<int>(4 * exponent);
    NodeId product = constant(1);
    NodeId square = base;
    for (int whole = quarters / 4; whole > 0; whole /= 2, square = whole > 0 ? make(Op::Mul, square, square) : square) {
        if (whole % 2 == 1)
            product = make(Op::Mul, product, square);
    }
    if (quarters % 4 >= 2)
        product = make(Op::Mul, product, make(Op::Sqrt, base));
    if (quarters % 2 == 1)
        product = make(Op::Mul, product, make(Op::Sqrt, make(Op::Sqrt, base)));
    return product;
}

NodeId Graph::call(Op op, int target, std::vector<NodeId> operands, int results)
{
    Node node{.op = op, .variability = Variability::Discrete, .index = static_cast<int>(m_calls.size())};
    for (const NodeId id : operands)
        node.variability = std::max(node.variability, m_nodes[id].variability);
    m_calls.push_back({target, results, std::move(operands)});
    return intern(node);
}

NodeId Graph::remake(NodeId id, std::span<const NodeId> operands)
{
    const Node node = m_nodes[id];
    if (isCall(node.op))
        return call(node.op, callTarget(id), {operands.begin(), operands.end()}, callResults(id));
    std::array<NodeId, 3> padded{noNode, noNode, noNode};
    std::ranges::copy(operands, padded.begin());
    return padded == node.operands ? id : make(node.op, padded[0], padded[1], padded[2], node.index);
}

int Graph::addList(std::span<const double> values)
{
    const std::size_t hash =
        std::hash<std::string_view>{}({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
    for (auto [entry, end] = m_listsByHash.equal_range(hash); entry != end; ++entry) {
        if (std::ranges::equal(*m_lists[entry->second], values))
            return entry->second;
    }
    m_lists.push_back(std::make_shared<std::vector<double>>(values.begin(), values.end()));
    return m_listsByHash.emplace(hash, static_cast<int>(m_lists.size()) - 1)->second;
}

int Graph::addMatrix(ConstantMatrix matrix)
{
    m_matrices.push_back(std::move(matrix));
    return static_cast<int>(m_matrices.size()) - 1;
}

double Graph::freeze(NodeId id)
{
    if (m_nodes[id].op != Op::Constant) {
        for (const NodeId used : postOrder(*this, {&id, 1}, [](NodeId) { return false; })) {
            if (m_nodes[used].op == Op::Slot)
                m_structuralSlots.insert(m_nodes[used].index);
        }
    }
    return m_nodes[id].value;
}

void Graph::notePartial(Op op, NodeId value, NodeId first, NodeId second)
{
    if (!isConstant(m_active, 0) && !(m_nodes[value].op == Op::Constant && std::isfinite(m_nodes[value].value)))
        m_partials.push_back({op, value, first, second == noNode ? first : second, m_active, m_owner});
}

} // namespace understudy
