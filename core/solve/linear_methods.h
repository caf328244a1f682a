#pragma once

#include "core/solve/linear_solver.h"

namespace understudy {

// The solvers behind makeLinearSolver().

std::unique_ptr<LinearSolver> makeDenseGauss(const SparsePattern& pattern);
std::unique_ptr<LinearSolver> makeSparseGauss(const SparsePattern& pattern);

/// Returns a faster solver if some order of the unknowns makes `pattern` tridiagonal, and otherwise `general`.
/// The faster one hands matrices that need pivoting to `general`.
std::unique_ptr<LinearSolver> preferTridiagonal(const SparsePattern& pattern, std::unique_ptr<LinearSolver> general);

} // namespace understudy
