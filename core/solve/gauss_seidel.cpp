#include "core/solve/linear_methods.h"
#include "core/solve/vectors.h"

namespace understudy {
namespace {

/// Keeps the residual up to date column by column, so the matrix needs no copy by rows.
class GaussSeidel final : public LinearSolver {
public:
    explicit GaussSeidel(const SparsePattern& pattern)
        : m_pattern(pattern), m_diagonal(diagonalEntries(pattern)), m_values(pattern.rows.size()),
          m_reciprocals(pattern.size), m_residual(pattern.size)
    {
    }

    bool factor(const double* values) override
    {
        std::copy_n(values, m_values.size(), m_values.begin());
        for (int i = 0; i < m_pattern.size; ++i)
            m_reciprocals[i] = 1 / values[m_diagonal[i]];
        return allFinite(static_cast<int>(m_values.size()), values) && allFinite(m_pattern.size, m_reciprocals.data());
    }

    bool solve(double* b) override
    {
        constexpr int mostSweeps = 1000;
        const int n = m_pattern.size;
        std::copy_n(b, n, m_residual.begin());
        std::fill_n(b, n, 0);
        for (int sweep = 0; sweep < mostSweeps; ++sweep) {
            bool moved = false;
            for (int j = 0; j < n; ++j) {
                const double change = m_residual[j] * m_reciprocals[j];
                if (!std::isfinite(change))
                    return false;
                b[j] += change;
                moved |= std::abs(change) > 1e-15 * std::abs(b[j]);
                for (int entry = m_pattern.columnStart[j]; entry < m_pattern.columnStart[j + 1]; ++entry)
                    m_residual[m_pattern.rows[entry]] -= m_values[entry] * change;
            }
            if (!moved)
                return true;
        }
        return false;
    }

    int determinantSign() const override { return 0; }

private:
    const SparsePattern& m_pattern;
    std::vector<int> m_diagonal;
    std::vector<double> m_values;
    std::vector<double> m_reciprocals;
    std::vector<double> m_residual;
};

} // namespace

std::unique_ptr<LinearSolver> makeGaussSeidel(const SparsePattern& pattern)
{
    return std::make_unique<GaussSeidel>(pattern);
}

} // namespace understudy
