#include "core/select/linear_features.h"

#include "core/select/problem_class.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace understudy {

namespace {

/// Beyond these bounds, no method's cost changes much.
double logOfStrength(double ratio)
{
    return std::log(std::clamp(ratio, 0.5, 1e5));
}

double logOfStart(const LinearUse& use)
{
    return std::log(std::max(use.startError, 1e-12));
}

double sweepsOf(const DiagonalStrength& diagonal, const LinearUse& use)
{
    const double gain = 0.6 + 0.45 * (logOfStrength(diagonal.qMin) + logOfStrength(diagonal.size));
    return 1 + (35 + logOfStart(use)) / std::max(gain, 0.5);
}

struct Costs {
    double dense, sparse, seidel;
};

Costs costsOf(const PatternShape& shape, const DiagonalStrength& diagonal, const LinearUse& use)
{
    const double solves = use.solvesPerFactoring;
    return {shape.denseFactorCost() + solves * shape.denseSolveCost(),
            shape.sparseFactorCost() + solves * shape.sparseSolveCost(),
            shape.seidelFactorCost() + solves * (20 + sweepsOf(diagonal, use) * shape.sweepCost)};
}

} // namespace

ClassInfo linearClass()
{
    static constexpr std::array<std::string_view, 3> methods{"dense_gauss", "sparse_gauss", "gauss_seidel"};
    static constexpr std::array<std::string_view, std::tuple_size_v<LinearFeatures>> features{"log_size",
                                                                                              "log_density",
                                                                                              "log_q_min",
                                                                                              "log_diagonal_size",
                                                                                              "log_start_error",
                                                                                              "log_fill",
                                                                                              "log_solves",
                                                                                              "chain",
                                                                                              "compiled_size",
                                                                                              "log_sweeps",
                                                                                              "log_sparse_over_dense",
                                                                                              "log_seidel_over_dense",
                                                                                              "log_seidel_over_sparse"};
    return {"linear", methods, features};
}

/// Counts the fill of the pattern, made symmetric, along its elimination tree. Taking the unknowns with the fewest
/// neighbours first stands in for the true ordering, which costs many factorings to find.
PatternShape::PatternShape(const SparsePattern& pattern)
    : size(pattern.size), entries(static_cast<double>(pattern.rows.size())), factorEntries(size * size),
      factorWork(size * size * size / 3)
{
    const int n = pattern.size;
    for (int column = 0; column < n; ++column) {
        const int strip = stripLength(pattern, column);
        sweepCost +=
            strip > 0 ? 12 + 0.1 * strip : 7 + 0.5 * (pattern.columnStart[column + 1] - pattern.columnStart[column]);
    }
    if (n > 3 && entries > 0.7 * factorEntries)
        return;
    std::vector<int> start(n + 1);
    forEachEntry(pattern, [&](int, int row, int column) {
        ++start[row];
        ++start[column];
    });
    std::vector<int> order(n), place(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int unknown) { return start[unknown] > 10 ? start[unknown] / 4 : 0; });
    for (int k = 0; k < n; ++k)
        place[order[k]] = k;

    // Each unknown's earlier neighbours, as linked lists of entries.
    std::vector<int> first(n, -1), next(pattern.rows.size()), earlier(pattern.rows.size());
    forEachEntry(pattern, [&](int entry, int row, int column) {
        earlier[entry] = std::min(place[row], place[column]);
        next[entry] = std::exchange(first[std::max(place[row], place[column])], entry);
    });
    std::vector<int> parent(n, -1), seenBy(n, -1), below(n);
    // A poor order of a large pattern could fill it up, though elimination never would.
    std::size_t budget = 100 * pattern.rows.size();
    for (int i = 0; i < n && budget > 0; ++i) {
        seenBy[i] = i;
        for (int entry = first[i]; entry >= 0; entry = next[entry]) {
            for (int k = earlier[entry]; seenBy[k] != i && budget > 0; k = parent[k], --budget) {
                seenBy[k] = i;
                ++below[k];
                parent[k] = parent[k] < 0 ? i : parent[k];
            }
        }
    }
    factorEntries = size + 2 * std::accumulate(below.begin(), below.end(), 0.0);
    factorWork = std::inner_product(below.begin(), below.end(), below.begin(), 0.0);
    isChain = entries <= 3 * size && !chainOrder(pattern).empty();
    if (isChain) {
        factorEntries = 3 * size;
        factorWork = size;
    }
}

double PatternShape::denseFactorCost() const
{
    if (size <= largestCompiledInverse)
        return 10 + 6 * size + 0.3 * size * size * size;
    return 1.2 * size * size + factorEntries * (1 + 0.045 * size);
}

double PatternShape::denseSolveCost() const
{
    return size <= largestCompiledInverse ? 5 + 0.2 * size * size : 22 * size + 0.12 * size * size;
}

double PatternShape::sparseFactorCost() const
{
    return isChain ? 10 + 4 * size : 50 + 12 * size + 3 * entries + 2 * factorEntries + 0.7 * factorWork;
}

double PatternShape::sparseSolveCost() const
{
    return isChain ? 10 + 2.5 * size : 30 + 8 * size + 0.7 * factorEntries;
}

double PatternShape::eliminationCost(double solves) const
{
    return std::min(denseFactorCost() + solves * denseSolveCost(), sparseFactorCost() + solves * sparseSolveCost());
}

double seidelOverElimination(const PatternShape& shape, const DiagonalStrength& diagonal, const LinearUse& use)
{
    return costsOf(shape, diagonal, use).seidel / shape.eliminationCost(use.solvesPerFactoring);
}

LinearFeatures linearFeatures(const PatternShape& shape, const DiagonalStrength& diagonal, const LinearUse& use)
{
    const auto [dense, sparse, seidel] = costsOf(shape, diagonal, use);
    return {std::log(shape.size),
            std::log(shape.entries / (shape.size * shape.size)),
            logOfStrength(diagonal.qMin),
            logOfStrength(diagonal.size),
            logOfStart(use),
            std::log(shape.factorEntries / shape.entries),
            std::log(std::max(use.solvesPerFactoring, 0.5)),
            shape.isChain ? 1.0 : 0.0,
            shape.size <= largestCompiledInverse ? 1.0 : 0.0,
            std::log(sweepsOf(diagonal, use)),
            std::log(sparse / dense),
            std::log(seidel / dense),
            std::log(seidel / sparse)};
}

} // namespace understudy
