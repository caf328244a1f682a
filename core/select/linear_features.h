#pragma once

#include "core/solve/gauss_seidel.h"

#include <array>

namespace understudy {

/// What a pattern says about the cost of elimination.
struct PatternShape {
    explicit PatternShape(const SparsePattern& pattern);

    double size;
    double entries;
    double factorEntries = 0; ///< Of the sparse factors, with their fill.
    double factorWork = 0;    ///< Multiplications in making them.
    double sweepCost = 0;     ///< Of Gauss-Seidel.
    bool isChain = false;

    // Rough nanoseconds on a usual core. The weights correct them.
    double denseFactorCost() const;
    double denseSolveCost() const;
    double sparseFactorCost() const;
    double sparseSolveCost() const;
    double seidelFactorCost() const { return 2 * entries; }
    /// Of the cheaper one, for a factoring and so many solves.
    double eliminationCost(double solves) const;
};

/// How a linear solver has lately been used.
struct LinearUse {
    double solvesPerFactoring = 1;
    double startError = 1; ///< The share of the last right side that the one before leaves unexplained.
};

using LinearFeatures = std::array<double, 13>;

/// The rough cost of Gauss-Seidel over that of the cheaper elimination.
double seidelOverElimination(const PatternShape& shape, const DiagonalStrength& diagonal, const LinearUse& use);

/// In the order of linearClass().
LinearFeatures linearFeatures(const PatternShape& shape, const DiagonalStrength& diagonal, const LinearUse& use);

} // namespace understudy
