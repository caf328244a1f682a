#include "core/select/selector.h"

#include <algorithm>

namespace understudy {
namespace {

double density(const SparsePattern& pattern)
{
    return static_cast<double>(pattern.rows.size()) / pattern.size / pattern.size;
}

} // namespace

/// Gauss-Seidel is never chosen: whether it converges depends on the values, which a pattern does not show.
LinearMethod chooseLinearMethod(const SparsePattern& pattern)
{
    return pattern.size <= 12 || density(pattern) > 0.3 ? LinearMethod::DenseGauss : LinearMethod::SparseGauss;
}

/// Broyden's dense inverse pays where factoring costs many residuals.
NonlinearMethod chooseNonlinearMethod(const SparsePattern& pattern)
{
    return pattern.size > 8 && density(pattern) > 0.3 ? NonlinearMethod::Broyden : NonlinearMethod::Newton;
}

ProductMethod chooseProductMethod(std::span<const double> values)
{
    const auto nonzeros = std::ranges::count_if(values, [](double value) { return value != 0; });
    return 5 * nonzeros < std::ssize(values) ? ProductMethod::Sparse : ProductMethod::Dense;
}

} // namespace understudy
