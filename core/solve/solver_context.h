#pragma once

#include <memory>

namespace understudy {

class LinearSolver;
struct DecisionLog;
struct SparsePattern;

/// Sees the algebra that a run does, so that it can be done again under each method.
class Witness {
public:
    virtual ~Witness() = default;
    /// Returns a solver that passes every call on to `solver`.
    virtual std::unique_ptr<LinearSolver> watch(std::unique_ptr<LinearSolver> solver, const SparsePattern& pattern,
                                                double usualSolves) = 0;
    /// `isAnchored` is false if the solution starts from the guesses in `slots`.
    virtual void solvesLoop(int loop, const double* inputs, const double* slots, bool isAnchored) = 0;
    virtual void multiplies(int matrix) = 0;
};

/// Whom the solvers of one run report to. Each part may be null.
struct SolverContext {
    DecisionLog* log = nullptr;
    const double* time = nullptr; ///< How far the run has come.
    Witness* witness = nullptr;

    double now() const { return time != nullptr ? *time : 0; }
};

} // namespace understudy
