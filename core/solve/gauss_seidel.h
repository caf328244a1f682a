#pragma once

#include "core/solve/linear_solver.h"

namespace understudy {

struct DiagonalStrength {
    /// The least ratio of a diagonal element to the rest of its row. Above 1 the matrix is regular, its determinant
    /// has the sign of the diagonal's product, and Gauss-Seidel converges. It is 0 if a value is not finite.
    double qMin = 0;
    double size = 0; ///< Of the diagonal: the same ratio, as the harmonic mean over all rows.
    int weakestRow = 0;
};

/// Iterates until no unknown moves by more than rounding, so it is as accurate as elimination.
class GaussSeidelSolver final : public LinearSolver {
public:
    explicit GaussSeidelSolver(const SparsePattern& pattern);

    bool factor(const double* values) override;
    /// Starts from the last solution if `b` is close to the last one. If it fails, `b` is unchanged.
    bool solve(double* b) override;
    int determinantSign() const override;

    /// Of the last matrix.
    const double* values() const { return m_values.data(); }
    DiagonalStrength strength() const { return m_strength; }
    /// The work since the last factoring, in whole sweeps.
    double sweeps() const { return static_cast<double>(m_columnsSwept) / m_pattern.size; }

private:
    void subtractColumn(int column, double multiple);

    const SparsePattern& m_pattern;
    std::vector<double> m_values, m_reciprocals, m_residual, m_x, m_lastRightSide;
    std::vector<int> m_stripStart; ///< Of each column in m_strips; −1 if it is too thin to have one.
    std::vector<double> m_strips;  ///< Columns from their first entry to their last, zeros included.
    DiagonalStrength m_strength;
    long m_columnsSwept = 0;
};

/// The rows from a column's first entry to its last, if vectors go through those faster than one goes through the
/// entries alone. Otherwise 0.
int stripLength(const SparsePattern& pattern, int column);

/// `diagonal` and `rest` are filled for each row: its diagonal element, and the sum of its other magnitudes.
DiagonalStrength diagonalStrength(const SparsePattern& pattern, const double* values, double* diagonal, double* rest);

/// The largest change from `before` to `b`, relative to that element of `b`; 1 if it is no start at all.
double startError(int size, const double* before, const double* b);

} // namespace understudy
