#pragma once

#include "core/solve/nonlinear_solver.h"

namespace understudy {

/// The residual and Jacobian of a nonlinear system at one point, and how large its unknowns have been.
struct Linearisation {
    Linearisation(NonlinearSystem& equations, std::unique_ptr<LinearSolver> solver, double relativeTolerance);

    double* residual() { return values.data(); }
    double* jacobian() { return values.data() + size; }
    void evaluate(const double* z) { system.residualAndJacobian(z, values.data()); }

    bool residualIsZero() const;
    /// Whether the residual is within what rounding does to terms as large as those at `z`.
    bool residualIsRounding(const double* z);
    /// Whether only rounding keeps an iteration at `z` from converging: its next move, direction·step, is tiny, and a
    /// little further on Newton's step points back. A tiny step alone may be due to a nearly infinite slope.
    bool isAtRoot(const double* z, const double* step, double direction);
    void rememberRoot(const double* z);

    NonlinearSystem& system;
    const SparsePattern& pattern;
    const int size;
    const double rtol;
    const std::unique_ptr<LinearSolver> linear;
    std::vector<double> values;
    std::vector<double> peak; ///< The largest magnitude of each unknown at any root so far.

private:
    std::vector<double> m_terms, m_probe;
};

} // namespace understudy
