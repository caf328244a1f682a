#include "core/solve/linearisation.h"

#include <algorithm>
#include <cmath>

namespace understudy {

Linearisation::Linearisation(NonlinearSystem& equations, std::unique_ptr<LinearSolver> solver, double relativeTolerance)
    : system(equations), pattern(equations.pattern()), size(pattern.size), rtol(std::max(relativeTolerance, 1e-15)),
      linear(std::move(solver)), values(size + pattern.rows.size()), peak(size), m_terms(size), m_probe(size)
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
            m_terms[row] += std::abs(jacobian()[entry]) * std::abs(z[column]);
    });
    return std::equal(m_terms.begin(), m_terms.end(), residual(),
                      [](double terms, double r) { return std::abs(r) <= 4e-15 * terms && std::isfinite(r); });
}

bool Linearisation::isAtRoot(const double* z, const double* step, double direction)
{
    const auto scale = [&](int i) { return std::max({std::abs(z[i]), peak[i], 1e-20}); };
    double length = 0;
    for (int i = 0; i < size; ++i)
        length = std::max(length, std::abs(step[i]) / scale(i));
    if (length > 1e-10)
        return false;
    const double reach = direction * std::max(16.0, 1e-12 / length);
    for (int i = 0; i < size; ++i)
        m_probe[i] = z[i] + reach * step[i];
    system.residual(m_probe.data(), m_terms.data());
    if (!linear->solve(m_terms.data()))
        return false;
    double product = 0;
    for (int i = 0; i < size; ++i)
        product += step[i] / scale(i) * (m_terms[i] / scale(i));
    return direction * product > 0;
}

void Linearisation::rememberRoot(const double* z)
{
    for (int i = 0; i < size; ++i)
        peak[i] = std::max(peak[i], std::abs(z[i]));
}

} // namespace understudy
