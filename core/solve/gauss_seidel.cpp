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
    double weakest = 1e-300, sum = 1e-300, poison = 0;
    int weakestRow = 0;
    for (int i = 0; i < pattern.size; ++i) {
        const double ratio = rest[i] / std::abs(diagonal[i]);
        weakestRow = ratio > weakest ? i : weakestRow;
        weakest = std::max(weakest, ratio);
        sum += ratio;
        poison += 0 * (ratio + diagonal[i]);
    }
    return poison == 0 ? DiagonalStrength{1 / weakest, pattern.size / sum, weakestRow} : DiagonalStrength{};
}

int stripLength(const SparsePattern& pattern, int column)
{
    const int first = pattern.columnStart[column], end = pattern.columnStart[column + 1];
    const int length = pattern.rows[end - 1] - pattern.rows[first] + 1;
    return length >= wideSize && length + 40 < 5 * (end - first) ? length : 0;
}

double startError(int size, const double* before, const double* b)
{
    double error = 0;
    for (int i = 0; i < size; ++i) {
        const double change = std::abs(b[i] - before[i]);
        if (!(change <= std::abs(b[i])))
            return 1;
        if (change > error * std::abs(b[i]))
            error = change / std::abs(b[i]);
    }
    return error;
}

GaussSeidelSolver::GaussSeidelSolver(const SparsePattern& pattern)
    : m_pattern(pattern), m_values(pattern.rows.size()), m_reciprocals(pattern.size), m_residual(pattern.size),
      m_x(pattern.size), m_lastRightSide(pattern.size)
{
    for (int column = 0; column < pattern.size; ++column) {
        const int length = stripLength(pattern, column);
        m_stripStart.push_back(length > 0 ? static_cast<int>(m_strips.size()) : -1);
        m_strips.resize(m_strips.size() + length);
    }
}

bool GaussSeidelSolver::factor(const double* values)
{
    m_columnsSwept = 0;
    std::copy_n(values, m_values.size(), m_values.begin());
    m_strength = diagonalStrength(m_pattern, values, m_reciprocals.data(), m_residual.data());
    for (int column = 0; column < m_pattern.size; ++column) {
        m_reciprocals[column] = 1 / m_reciprocals[column];
        if (m_stripStart[column] < 0)
            continue;
        const int first = m_pattern.columnStart[column], end = m_pattern.columnStart[column + 1];
        const int shift = m_stripStart[column] - m_pattern.rows[first];
        for (int entry = first; entry < end; ++entry)
            m_strips[shift + m_pattern.rows[entry]] = values[entry];
    }
    return m_strength.qMin > 0 && allFinite(m_pattern.size, m_reciprocals.data());
}

inline void GaussSeidelSolver::subtractColumn(int column, double multiple)
{
    const int first = m_pattern.columnStart[column], end = m_pattern.columnStart[column + 1];
    ++m_columnsSwept;
    double* const residual = m_residual.data();
    if (const int strip = m_stripStart[column]; strip >= 0) {
        const int top = m_pattern.rows[first];
        combine<1>(m_pattern.rows[end - 1] - top + 1, residual + top, residual + top, {-multiple}, {&m_strips[strip]});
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
    // The rounding of a start that is far larger than the solution would stay in it.
    bool isWarm = startError(n, m_lastRightSide.data(), b) < 0.5;
    for (int j = 0; isWarm && j < n; ++j)
        isWarm = std::abs(m_x[j]) <= 100 * std::abs(b[j] * m_reciprocals[j]);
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
