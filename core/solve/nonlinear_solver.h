#pragma once

#include "core/solve/linear_solver.h"

#include <memory>

namespace understudy {

/// r(z) = 0. Where r is undefined it gives NaN and never throws.
class NonlinearSystem {
public:
    virtual ~NonlinearSystem() = default;
    virtual const SparsePattern& pattern() = 0;
    virtual void residual(const double* z, double* r) = 0;
    /// The residual, followed by ∂r/∂z in the pattern's order.
    virtual void residualAndJacobian(const double* z, double* values) = 0;
};

enum class NonlinearMethod { Newton, Broyden };

/// Solves one system many times while its inputs change. Unknowns may have any physical scale, and may pass through 0.
class NonlinearSolver {
public:
    virtual ~NonlinearSolver() = default;

    /// Moves `z` to the root next to it. It never reaches a root of another branch: it returns false, with `z`
    /// unchanged, unless the iteration contracts briskly from the first step and the Jacobian's determinant keeps
    /// the sign that it had at the last root. This is Newton's method.
    virtual bool track(double* z) = 0;

    /// The same by Broyden's method, from residuals and an inverse that it keeps between calls. It also gives up when
    /// that inverse has gone stale, and then makes a new one in the next call.
    virtual bool interpolate(double* z) = 0;

    /// Finds a root, preferably the one next to `z`: damped steps, then a fixed list of other starts.
    /// r may have kinks and jumps. Returns false, with `z` unchanged, if there is none or it is not isolated.
    virtual bool search(double* z) = 0;
};

/// `system` outlives the solver. Roots are accurate to `rtol` of each unknown's size, or to rounding.
std::unique_ptr<NonlinearSolver> makeNonlinearSolver(NonlinearSystem& system, std::unique_ptr<LinearSolver> linear,
                                                     double rtol);

} // namespace understudy
