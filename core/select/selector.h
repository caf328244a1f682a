#pragma once

#include "core/solve/nonlinear_solver.h"

namespace understudy {

// Every automatic choice of a numerical method is made here, from the problem alone and never from a clock.

LinearMethod chooseLinearMethod(const SparsePattern& pattern);
NonlinearMethod chooseNonlinearMethod(const SparsePattern& pattern);

} // namespace understudy
