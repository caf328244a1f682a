#include "core/solve/linearisation.h"

#include <algorithm>
#include <cmath>

namespace understudy {

Linearisation::Linearisation(NonlinearSystem& equations, LinearMethod method, double relativeTolerance)
    : system(equations), pattern(equations.pattern()), size(pattern.size), rtol(std::max(relativeTolerance, 1e-15)),
      linear(makeLinearSolver(method, pattern)), values(size + pattern.rows.size()), peak(size), m_terms(size)
{
}

bool Linearisation::residualIsZero() const
{
    return std::all_of(values.begin(), values.begin() + size, [](double r) { return r == 0; });
}

bool Linearisation::residualIsRounding(const double* z)
{
    std::ranges::fill(m_terms, 0);
    forEachEntry(pattern, [&](int entry, int row, int column) {
        if (std::isfinite(jacobian()[entry]))
            m_terms[row] += std::abs(jacobian()[entry]) * std::max(std::abs(z[column]), peak[column]);
    });
    return std::equal(m_terms.begin(), m_terms.end(), residual(),
                      [](double terms, double r) { return std::abs(r) <= 1e-13 * terms && std::isfinite(r); });
}

void Linearisation::rememberRoot(const double* z)
{
    for (int i = 0; i < size; ++i)
        peak[i] = std::max(peak[i], std::abs(z[i]));
}

} // namespace understudy
