#pragma once

#include "core/solve/matrix_product.h"
#include "core/solve/nonlinear_solver.h"

namespace understudy {

// Every automatic choice of a numerical method is made here, from the problem alone and never from a clock.

LinearMethod chooseLinearMethod(const SparsePattern& pattern);
NonlinearMethod chooseNonlinearMethod(const SparsePattern& pattern);
/// `values` holds the whole matrix, zeros included.
ProductMethod chooseProductMethod(std::span<const double> values);

} // namespace understudy
