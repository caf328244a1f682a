#pragma once

#include "core/expr/expr.h"
#include "core/expr/tape.h"

#include <map>
#include <set>

namespace understudy {

inline constexpr NodeId noNode = -1;

/// How often a value can change.
enum class Variability : std::uint8_t { Constant, Parameter, Discrete, Continuous };

struct Node {
    Op op = Op::Constant;
    Variability variability = Variability::Constant;
    bool isCondition = false;   ///< Always 1 or 0.
    bool isNonNegative = false; ///< Known from how it was made, as for abs().
    std::int32_t index = 0;     ///< See Op.
    std::array<NodeId, 3> operands{noNode, noNode, noNode};
    std::int32_t owner = -1; ///< The block that made it first.
    double value = 0;        ///< Of a constant; of a parameter, at the tunable parameters' compiled values.

    bool isWhole() const { return op == Op::Constant && value == std::floor(value); }
};

/// An operation that is undefined for some operands, as a block wrote it.
struct PartialOperation {
    Op op;
    NodeId value;
    NodeId first;
    NodeId second;
    NodeId active; ///< Whether its result is wanted: not in a branch that `if` does not take.
    int owner;
};

/// A constant matrix by rows, without its zeros.
struct ConstantMatrix {
    int columns = 0;
    std::vector<std::vector<std::pair<int, double>>> rows;
};

/// Scalar expressions that share their common parts, and are simplified as they are made.
/// A node's operands are always older than it.
class Graph {
public:
    Graph();

    const Node& operator[](NodeId id) const { return m_nodes[id]; }
    NodeId size() const { return static_cast<NodeId>(m_nodes.size()); }
    int arity(NodeId id) const;
    NodeId operand(NodeId id, int k) const;
    bool isConstant(NodeId id, double value) const
    {
        return m_nodes[id].op == Op::Constant && m_nodes[id].value == value;
    }

    /// The `a` of a node that abs(a) has made, or else noNode.
    NodeId operandOfAbs(NodeId id) const;

    NodeId constant(double value);
    NodeId leaf(Op op, int index, Variability variability = Variability::Continuous, double value = 0);
    /// Any operation with up to three operands. Comparisons made here are no events.
    NodeId make(Op op, NodeId a, NodeId b = noNode, NodeId c = noNode, int index = 0);
    NodeId call(Op op, int target, std::vector<NodeId> operands, int results);
    /// The node `id` with other operands.
    NodeId remake(NodeId id, std::span<const NodeId> operands);
    void markNonNegative(NodeId id) { m_nodes[id].isNonNegative = true; }

    int callTarget(NodeId call) const { return m_calls[m_nodes[call].index].target; }
    int callResults(NodeId call) const { return m_calls[m_nodes[call].index].results; }
    int addList(std::span<const double> values);
    const NumberList& list(int index) const { return m_lists[index]; }
    int addMatrix(ConstantMatrix matrix);
    const std::vector<ConstantMatrix>& matrices() const { return m_matrices; }

    /// The value of a constant or a parameter. The slots that it uses become structural.
    double freeze(NodeId id);
    const std::set<int>& structuralSlots() const { return m_structuralSlots; }

    /// The block that new nodes belong to.
    void setOwner(int block) { m_owner = block; }
    /// The condition under which new events and partial operations matter.
    NodeId active() const { return m_active; }
    void setActive(NodeId condition) { m_active = condition; }
    /// Calls `build` with `condition` added to that.
    template <class Build>
    Expr onlyWhile(Expr condition, Build build)
    {
        const NodeId outer = m_active;
        m_active = (Expr(*this, outer) && condition).idIn(*this);
        const Expr value = build();
        m_active = outer;
        return value;
    }
    void notePartial(Op op, NodeId value, NodeId first, NodeId second);
    const std::vector<PartialOperation>& partialOperations() const { return m_partials; }

private:
    struct Call {
        int target;
        int results;
        std::vector<NodeId> operands;
    };

    struct Bucket {
        std::uint32_t hash = 0; ///< Saves looking at the node, which in a large graph is a cache miss.
        NodeId id = noNode;
    };

    NodeId intern(Node node);
    NodeId simplified(Op op, NodeId a, NodeId b, NodeId c);
    NodeId simplifiedPower(NodeId base, double exponent);

    std::vector<Node> m_nodes;
    std::vector<Bucket> m_buckets; ///< Open addressing; a power of two long.
    std::vector<Call> m_calls;
    std::vector<NumberList> m_lists;
    std::multimap<std::size_t, int> m_listsByHash;
    std::vector<ConstantMatrix> m_matrices;
    std::vector<PartialOperation> m_partials;
    std::set<int> m_structuralSlots;
    int m_owner = -1;
    NodeId m_active = noNode;
};

/// The nodes that `roots` depend on, each after its operands. The walk does not enter a node for which `isLeaf` holds.
template <class IsLeaf>
std::vector<NodeId> postOrder(const Graph& graph, std::span<const NodeId> roots, IsLeaf isLeaf)
{
    std::vector<NodeId> order;
    std::vector<bool> seen(graph.size());
    std::vector<std::pair<NodeId, int>> stack;
    const auto enter = [&](NodeId id) {
        if (!seen[id])
            stack.emplace_back(id, isLeaf(id) ? graph.arity(id) : 0);
        seen[id] = true;
    };
    for (const NodeId root : roots) {
        for (enter(root); !stack.empty();) {
            const auto [id, next] = stack.back();
            if (next < graph.arity(id)) {
                ++stack.back().second;
                enter(graph.operand(id, next));
            } else {
                order.push_back(id);
                stack.pop_back();
            }
        }
    }
    return order;
}

/// The same, as far as the values that change between events go; the discrete ones that they use are its leaves.
inline std::vector<NodeId> continuousCone(const Graph& graph, std::span<const NodeId> roots)
{
    return postOrder(graph, roots, [&](NodeId id) { return graph[id].variability != Variability::Continuous; });
}

} // namespace understudy
