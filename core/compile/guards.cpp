#include "core/compile/guards.h"

#include <algorithm>

namespace understudy {

void GuardCollector::addMode(NodeId mode)
{
    const Node raw = m_graph[mode];
    const Node steps = m_graph[raw.operands[0]];
    const auto frozen = [this](NodeId id) { return m_lowering.lower(id, When::BetweenEvents); };
    const NodeId a = m_lowering.lowerSide(raw.operands[0], 0);
    const NodeId b = steps.op == Op::Less ? m_lowering.lowerSide(raw.operands[0], 1) : a;
    if (std::max(m_graph[a].variability, m_graph[b].variability) != Variability::Continuous)
        return;
    const NodeId active = frozen(raw.operands[1]);
    const NodeId value = frozen(mode);
    m_graph.setOwner(raw.owner);
    m_compared.emplace_back(a, b);
    if (steps.op == Op::Less) {
        const NodeId side = m_graph.make(Op::Select, value, m_graph.constant(1), m_graph.constant(-1));
        add(m_graph.make(Op::Mul, side, m_graph.make(Op::Sub, b, a)), active, {raw.owner});
        return;
    }

    // The others count the edges that `a` has passed.
    int list = 0;
    if (steps.op == Op::Count) {
        std::vector<double> edges{-farAway};
        edges.insert(edges.end(), m_graph.list(steps.index)->begin(), m_graph.list(steps.index)->end());
        edges.push_back(farAway);
        list = m_graph.addList(edges);
    }
    const auto edge = [&](NodeId count) {
        return steps.op == Op::Floor   ? count
               : steps.op == Op::Count ? m_graph.make(Op::Element, count, noNode, noNode, list)
                                       : m_graph.make(Op::FeedEdge, count, noNode, noNode, steps.index);
    };
    add(m_graph.make(Op::Sub, a, edge(value)), active, {raw.owner});
    add(m_graph.make(Op::Sub, edge(m_graph.make(Op::Add, value, m_graph.constant(1))), a), active, {raw.owner});
}

void GuardCollector::add(NodeId margin, NodeId active, Guard info)
{
    if (m_graph[margin].variability != Variability::Continuous || m_graph.isConstant(active, 0) ||
        !m_seen.emplace(margin, active).second)
        return;
    const std::optional<Line> line = lineOf(margin);
    if (!line) {
        m_watched.push_back({m_graph.make(Op::Select, active, margin, m_graph.constant(1)), info});
        return;
    }
    const NodeId never = m_graph.constant(farAway);
    const NodeId root = m_graph.make(Op::Div, line->atZero, m_graph.make(Op::Neg, line->slope));
    const NodeId falls = m_graph.make(Op::Less, line->slope, m_graph.constant(0));
    const NodeId time = m_graph.make(Op::Select, active, m_graph.make(Op::Select, falls, root, never), never);
    if (time != never)
        m_scheduled.push_back({time, info});
}

NodeId GuardCollector::timeOffset(std::span<const NodeId> phases)
{
    NodeId largest = m_graph.constant(0);
    for (const NodeId phase : phases)
        m_compared.emplace_back(phase, phase);
    for (const auto& [a, b] : m_compared) {
        if (!lineOf(a) || !lineOf(b))
            continue;
        NodeId offset = m_graph.make(Op::Max, offsetOf(a), offsetOf(b));
        // A comparison has one edge. If that is as far out as the offset, its own instant is wide enough.
        if (a != b) {
            const NodeId covered = m_graph.make(Op::Mul, m_graph.constant(4), offsetOf(m_graph.make(Op::Sub, a, b)));
            offset = m_graph.make(Op::Mul, offset, m_graph.make(Op::Less, covered, offset));
        }
        largest = m_graph.make(Op::Max, offset, largest);
    }
    return largest;
}

/// The |c| of a line k·(t + c), or 0 if it is flat.
NodeId GuardCollector::offsetOf(NodeId id)
{
    const Line line = lineOf(id).value();
    const NodeId offset = m_graph.make(Op::Abs, m_graph.make(Op::Div, line.atZero, line.slope));
    return m_graph.make(Op::Select, line.slope, offset, m_graph.constant(0));
}

std::optional<GuardCollector::Line> GuardCollector::lineOf(NodeId root)
{
    for (std::vector<NodeId> pending{root}; !pending.empty();) {
        const NodeId id = pending.back();
        const std::size_t waiting = pending.size();
        const bool isKnown = m_lines.contains(id);
        for (int k = 0; !isKnown && m_graph[id].variability == Variability::Continuous && k < m_graph.arity(id); ++k) {
            if (!m_lines.contains(m_graph.operand(id, k)))
                pending.push_back(m_graph.operand(id, k));
        }
        if (pending.size() == waiting) {
            if (!isKnown)
                m_lines.emplace(id, combineLines(id));
            pending.pop_back();
        }
    }
    return m_lines.at(root);
}

std::optional<GuardCollector::Line> GuardCollector::combineLines(NodeId id)
{
    const Node node = m_graph[id];
    const NodeId zero = m_graph.constant(0);
    if (node.variability != Variability::Continuous)
        return Line{id, zero};
    if (node.op == Op::Time)
        return Line{zero, m_graph.constant(1)};

    std::array<NodeId, 3> atZero{noNode, noNode, noNode};
    std::array<NodeId, 3> slopes{noNode, noNode, noNode};
    for (int k = 0; k < 3 && node.operands[k] != noNode; ++k) {
        const std::optional<Line>& line = m_lines.at(node.operands[k]);
        if (!line)
            return {};
        atZero[k] = line->atZero;
        slopes[k] = line->slope;
    }
    // A factor, a divisor or a condition must be flat; the slope then takes its value.
    const int flat = node.op == Op::Div || (node.op == Op::Mul && slopes[1] == zero) ? 1 : 0;
    if (node.op == Op::Mul || node.op == Op::Div || node.op == Op::Select) {
        if (slopes[flat] != zero)
            return {};
        slopes[flat] = atZero[flat];
    } else if (node.op != Op::Neg && node.op != Op::Add && node.op != Op::Sub) {
        return {};
    }
    const NodeId value = m_graph.make(node.op, atZero[0], atZero[1], atZero[2]);
    return Line{value, m_graph.make(node.op, slopes[0], slopes[1], slopes[2])};
}

Features featuresOf(Graph& graph, std::span<const NodeId> roots, bool ofTimeAlone)
{
    std::vector<NodeId> cone = continuousCone(graph, roots);
    std::vector<bool> wanted(graph.size());
    for (const NodeId id : cone) {
        const Node& node = graph[id];
        bool ofTime = node.op == Op::Time || isArithmetic(node.op);
        for (const NodeId operand : node.operands)
            ofTime = ofTime &&
                     (operand == noNode || wanted[operand] || graph[operand].variability != Variability::Continuous);
        wanted[id] = node.variability == Variability::Continuous && (ofTime || !ofTimeAlone);
    }

    std::set<NodeId> phases;
    std::set<NodeId> pivots;
    // What an exponential, a divisor or a high power turns into a narrow peak.
    std::vector<bool> sharpened(graph.size());
    std::ranges::reverse(cone);
    for (const NodeId id : cone) {
        const Node node = graph[id];
        const auto [a, b, c] = node.operands;
        if (node.variability != Variability::Continuous || a == noNode)
            continue;
        const bool isSine = node.op == Op::Sin || node.op == Op::Cos;
        if ((isSine || node.op == Op::Tan) && wanted[a])
            phases.insert(a);
        if (isSine && wanted[a] && sharpened[id])
            pivots.insert(graph.make(node.op == Op::Sin ? Op::Cos : Op::Sin, a));
        if ((node.op == Op::Tanh || node.op == Op::Atan || node.op == Op::Cosh || node.op == Op::Pow) && wanted[a])
            pivots.insert(a);
        if (node.op == Op::Mul && sharpened[id] && wanted[a] && wanted[b])
            pivots.insert({a, b});
        // A step that ends at a pole cannot pass over it.
        if (node.op == Op::Div && ofTimeAlone && wanted[b] && graph[a].variability != Variability::Continuous)
            pivots.insert(b);
        // A smooth step, 1/(1 + exp(a)), has its edge where a is 0.
        if (node.op == Op::Exp && sharpened[id] && wanted[a])
            pivots.insert(a);
        for (const NodeId operand : node.operands) {
            if (operand != noNode)
                sharpened[operand] = sharpened[operand] || sharpened[id] || node.op == Op::Exp || node.op == Op::Pow ||
                                     (node.op == Op::Div && operand == b);
        }
    }
    return {{phases.begin(), phases.end()}, {pivots.begin(), pivots.end()}};
}

namespace {

struct Term {
    NodeId base;
    NodeId factor;
};

/// Moves signs and factors that do not vary from the base to the factor.
Term stripped(Graph& graph, Term term)
{
    const auto varies = [&](NodeId id) { return graph[id].variability == Variability::Continuous; };
    for (;;) {
        const Op op = graph[term.base].op;
        const auto [a, b, c] = graph[term.base].operands;
        if (op == Op::Neg)
            term.base = a;
        else if ((op == Op::Mul || op == Op::Div) && !varies(b))
            term = {a, graph.make(op, term.factor, b)};
        else if (op == Op::Mul && !varies(a))
            term = {b, graph.make(op, term.factor, a)};
        else
            return term;
    }
}

/// Adds the root of each square in a sum.
void addRootsOfSquares(Graph& graph, NodeId sum, std::set<NodeId>& roots)
{
    std::vector<Term> terms{{sum, graph.constant(1)}};
    for (std::size_t k = 0; k < std::min<std::size_t>(terms.size(), 64); ++k) {
        const Term term = stripped(graph, terms[k]);
        const Node node = graph[term.base];
        if (node.variability != Variability::Continuous)
            continue;
        if (node.op == Op::Add || node.op == Op::Sub) {
            terms.insert(terms.end(), {{node.operands[0], term.factor}, {node.operands[1], term.factor}});
        } else if (node.op == Op::Mul) {
            const Term first = stripped(graph, {node.operands[0], term.factor});
            const Term both = stripped(graph, {node.operands[1], first.factor});
            if (first.base == both.base)
                roots.insert(graph.make(Op::Mul, both.base, graph.make(Op::Sqrt, graph.make(Op::Abs, both.factor))));
        }
    }
}

} // namespace

std::vector<NodeId> bellsOf(Graph& graph, std::span<const NodeId> roots)
{
    std::set<NodeId> bells;
    std::vector<NodeId> edges;
    for (const NodeId id : continuousCone(graph, roots)) {
        const Node node = graph[id];
        if (node.variability != Variability::Continuous)
            continue;
        if (node.op == Op::Exp)
            addRootsOfSquares(graph, node.operands[0], bells);
        else if (node.op == Op::Tanh || node.op == Op::Cosh)
            edges.push_back(node.operands[0]);
    }
    // A few smooth edges can make a pulse. Many are a network, whose steps its own dynamics keep short.
    if (edges.size() <= 8)
        bells.insert(edges.begin(), edges.end());
    return {bells.begin(), bells.end()};
}

} // namespace understudy
