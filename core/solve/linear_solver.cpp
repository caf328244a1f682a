#include "core/solve/gauss_seidel.h"
#include "core/solve/linear_methods.h"

namespace understudy {

std::unique_ptr<LinearSolver> makeLinearSolver(LinearMethod method, const SparsePattern& pattern)
{
    if (method == LinearMethod::DenseGauss)
        return makeDenseGauss(pattern);
    if (method == LinearMethod::SparseGauss)
        return preferTridiagonal(pattern, makeSparseGauss(pattern));
    return std::make_unique<GaussSeidelSolver>(pattern);
}

} // namespace understudy
