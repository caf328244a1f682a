#pragma once

#include "core/select/referee.h"
#include "core/solve/linear_solver.h"
#include "core/solve/solver_context.h"

#include <string>

namespace understudy {

/// A solver that asks the selector at its first matrix, then every factoringsPerChoice(), and sooner if the diagonal
/// weakens where Gauss-Seidel is in the running. Its solve() never fails and it always knows the determinant's sign,
/// since elimination takes over wherever Gauss-Seidel is in doubt. `usualSolves` for each factoring is assumed until
/// they have been counted. `system` names it in the log.
std::unique_ptr<LinearSolver> makeChosenLinearSolver(const SparsePattern& pattern, double usualSolves,
                                                     const SolverContext& context = {}, std::string system = {},
                                                     Referee* referee = nullptr);

/// So many that asking costs about 1 % at most, and that each stretch is about the same work.
int factoringsPerChoice(const SparsePattern& pattern, double usualSolves);

} // namespace understudy
