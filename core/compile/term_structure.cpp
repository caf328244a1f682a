#include "core/compile/term_structure.h"

#include "core/expr/derivative.h"

#include <unordered_map>

namespace understudy {
namespace {

constexpr int none = -1;
constexpr int several = -2;

struct Terms {
    int unknown = none; ///< The one that they depend on.
    TermStructure counts;

    void add(const Terms& other)
    {
        if (other.unknown != none)
            unknown = unknown == none || unknown == other.unknown ? other.unknown : several;
        // Shared sums can double at every level.
        constexpr double most = 1e12;
        counts = {std::min(counts.linear + other.counts.linear, most),
                  std::min(counts.higherOrder + other.counts.higherOrder, most),
                  std::min(counts.mixed + other.counts.mixed, most)};
    }
};

} // namespace

TermStructure termStructure(const Graph& graph, std::span<const NodeId> residuals, int unknowns)
{
    std::unordered_map<NodeId, Terms> known;
    for (const NodeId id : continuousCone(graph, residuals)) {
        const Node& node = graph[id];
        Terms terms;
        if (node.op == Op::State && node.index < unknowns)
            terms = {node.index, {.linear = 1}};
        int dependent = 0;
        for (int k = 0; k < graph.arity(id); ++k) {
            const Terms& operand = known[graph.operand(id, k)];
            dependent += static_cast<int>(operand.unknown != none);
            terms.add(operand);
        }
        const auto isDependent = [&](NodeId operand) { return known[operand].unknown != none; };
        if (dependent > 0 && !keepsLines(node, dependent, isDependent))
            terms.counts = terms.unknown == several ? TermStructure{.mixed = 1} : TermStructure{.higherOrder = 1};
        known[id] = terms;
    }
    Terms all;
    for (const NodeId residual : residuals)
        all.add(known[residual]);
    return all.counts;
}

} // namespace understudy
