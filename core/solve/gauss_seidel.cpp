#include "core/solve/gauss_seidel.h"

#include "core/solve/vectors.h"

namespace understudy {

DiagonalStrength diagonalStrength(const SparsePattern& pattern, const double* values, double* diagonal, double* rest)
{
    std::fill_n(rest, pattern.size, 0);
    forEachEntry(pattern, [&](int entry, int row, int column) {
        if (row == column)
            diagonal[row] = values[entry];
        else
            rest[row] += std::abs(values[entry]);
    });
    double weakest = 1e-300, sum = 0, poison = 0;
    for (int i = 0; i < pattern.size; ++i) {
        const double ratio = rest[i] / std::abs(diagonal[i]);
        weakest = std::max(weakest, ratio);
        sum += std::abs(diagonal[i]);
        poison += 0 * (ratio + diagonal[i]);
    }
    return poison == 0 ? DiagonalStrength{1 / weakest, sum / pattern.size} : DiagonalStrength{};
}

double startError(int size, const double* before, const double* b)
{
    double error = 0;
    for (int i = 0; i < size; ++i) {
        const double change = std::abs(b[i] - before[i]);
        // The rounding of a start that is far larger than the solution would stay in it.
        if (!(change <= 4 * std::abs(b[i])))
            return 1;
        if (change > error * std::abs(b[i]))
            error = change / std::abs(b[i]);
    }
    return std::min(error, 1.0);
}

GaussSeidelSolver::GaussSeidelSolver(const SparsePattern& pattern)
    : m_pattern(pattern), m_values(pattern.rows.size()), m_reciprocals(pattern.size), m_residual(pattern.size),
      m_x(pattern.size), m_lastRightSide(pattern.size)
{
}

bool GaussSeidelSolver::factor(const double* values)
{
    const double before = m_strength.size;
    std::copy_n(values, m_values.size(), m_values.begin());
    m_strength = diagonalStrength(m_pattern, values, m_reciprocals.data(), m_residual.data());
    for (double& reciprocal : m_reciprocals)
        reciprocal = 1 / reciprocal;
    // The last solution of a much weaker matrix is too large to start from.
    if (m_strength.size > 2 * before)
        std::ranges::fill(m_lastRightSide, NAN);
    return m_strength.qMin > 0 && allFinite(m_pattern.size, m_reciprocals.data());
}

inline void GaussSeidelSolver::subtractColumn(int column, double multiple)
{
    const int first = m_pattern.columnStart[column], end = m_pattern.columnStart[column + 1];
    const int top = m_pattern.rows[first];
    double* const residual = m_residual.data();
    if (m_pattern.rows[end - 1] - top == end - first - 1) {
        combine<1>(end - first, residual + top, residual + top, {-multiple}, {m_values.data() + first});
        return;
    }
    for (int entry = first; entry < end; ++entry)
        residual[m_pattern.rows[entry]] -= m_values[entry] * multiple;
}

/// Keeps the residual up to date column by column, so the matrix needs no copy by rows.
bool GaussSeidelSolver::solve(double* b)
{
    constexpr int mostSweeps = 100;
    const int n = m_pattern.size;
    const bool isWarm = startError(n, m_lastRightSide.data(), b) < 1;
    std::copy_n(b, n, m_residual.begin());
    if (!isWarm)
        std::ranges::fill(m_x, 0);
    for (int j = 0; isWarm && j < n; ++j)
        subtractColumn(j, m_x[j]);
    for (int sweep = 0; sweep < mostSweeps; ++sweep) {
        bool moved = false;
        for (int j = 0; j < n; ++j) {
            const double change = m_residual[j] * m_reciprocals[j];
            if (std::abs(change) <= 1e-15 * std::abs(m_x[j]))
                continue;
            moved = true;
            m_x[j] += change;
            subtractColumn(j, change);
        }
        if (!allFinite(n, m_x.data()))
            break;
        if (!moved) {
            std::copy_n(b, n, m_lastRightSide.begin());
            std::ranges::copy(m_x, b);
            return true;
        }
    }
    std::ranges::fill(m_lastRightSide, NAN);
    return false;
}

int GaussSeidelSolver::determinantSign() const
{
    if (m_strength.qMin <= 1)
        return 0;
    return std::ranges::count_if(m_reciprocals, [](double value) { return value < 0; }) % 2 == 1 ? -1 : 1;
}

} // namespace understudy
