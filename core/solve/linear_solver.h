#pragma once

#include "core/solve/sparse_pattern.h"

#include <memory>

namespace understudy {

enum class LinearMethod { DenseGauss, SparseGauss, GaussSeidel };

/// Up to this size, dense elimination is compiled for each size.
constexpr int largestCompiledInverse = 12;

/// Solves A·x = b for matrices of one pattern.
class LinearSolver {
public:
    virtual ~LinearSolver() = default;
    /// Takes A's values in the pattern's order. Returns false if A is singular or not finite.
    virtual bool factor(const double* values) = 0;
    /// Replaces b by x. Returns false if an iterative method does not converge.
    virtual bool solve(double* b) = 0;
    /// +1 or −1 for the last factored matrix; 0 if the method cannot tell.
    virtual int determinantSign() const = 0;
};

/// `pattern` outlives the solver.
std::unique_ptr<LinearSolver> makeLinearSolver(LinearMethod method, const SparsePattern& pattern);

/// The unknowns along their chains, one chain after another; empty if the pattern has a fork or a ring.
std::vector<int> chainOrder(const SparsePattern& pattern);

} // namespace understudy
