#include "core/solve/nonlinear_solver.h"

#include "core/solve/root_search.h"
#include "core/solve/vectors.h"

#include <span>

namespace understudy {
namespace {

/// Newton's corrections halve at a double root, where two branches meet. A root is only tracked at a better rate.
constexpr double slowestContraction = 0.45;
constexpr int mostIterations = 12;

class Newton : public NonlinearSolver {
public:
    Newton(NonlinearSystem& system, std::unique_ptr<LinearSolver> linear, double rtol)
        : m_at(system, std::move(linear), rtol), m_size(m_at.size), m_z(m_size), m_correction(m_size),
          m_previous(m_size), m_firstResidual(m_size), m_search(m_at)
    {
    }

    bool track(double* z) override
    {
        start(z);
        int sign = m_sign;
        bool keepsJacobian = false;
        for (int iteration = 0; iteration < mostIterations; ++iteration) {
            if (keepsJacobian)
                m_at.system.residual(m_z.data(), m_at.residual());
            else
                m_at.evaluate(m_z.data());
            const bool isRoot = m_at.residualIsZero();
            if (isRoot && iteration == 0)
                return true;
            if (!keepsJacobian) {
                if (!m_at.linear->factor(m_at.jacobian()))
                    return isRoot && accept(z, sign);
                const int found = m_at.linear->determinantSign();
                if (found * sign < 0)
                    return false;
                sign = found;
                if (iteration == 1 && !slopeHeld())
                    return false;
            }
            for (int i = 0; i < m_size; ++i)
                m_correction[i] = m_at.residual()[i];
            if (iteration == 0) {
                for (int i = 0; i < m_size; ++i)
                    m_firstResidual[i] = m_correction[i];
            }
            if (!m_at.linear->solve(m_correction.data()))
                return false;
            const Progress progress = correct(m_previous);
            if (!progress.finite)
                return false;
            if (iteration > 0 && progress.contraction > slowestContraction)
                return m_at.isAtRoot(m_z.data(), m_correction.data(), -1) && accept(z, sign);
            if (iteration > 0 && progress.converged)
                return accept(z, sign);
            // The next correction is about the square of this one, and an old Jacobian leaves about the cube.
            keepsJacobian = !keepsJacobian && progress.length * progress.length * progress.length < 0.01 * m_at.rtol;
        }
        return false;
    }

    bool search(double* z) override
    {
        if (!m_search.find(z))
            return false;
        m_at.rememberRoot(z);
        m_at.evaluate(z);
        m_sign = m_at.linear->factor(m_at.jacobian()) ? m_at.linear->determinantSign() : 0;
        return true;
    }

protected:
    struct Progress {
        double length;      ///< Of the correction, relative to the unknowns' sizes.
        double contraction; ///< That length over the one before.
        bool converged;
        bool finite;
    };

    void start(const double* z)
    {
        for (int i = 0; i < m_size; ++i) {
            m_z[i] = z[i];
            m_previous[i] = 0;
        }
    }

    double weight(int i) const
    {
        return 1 / (std::max({std::abs(m_z[i]), std::abs(m_previous[i]), m_at.peak[i]}) + 1e-150);
    }

    /// Takes m_correction off m_z and keeps it as m_previous. Each of its elements should be well below that in
    /// `earlier`.
    Progress correct(const std::vector<double>& earlier)
    {
        double length = 0, previous = 1e-300, relative = 0, poison = 0;
        bool settles = true;
        for (int i = 0; i < m_size; ++i) {
            const double change = std::abs(m_correction[i]);
            m_z[i] -= m_correction[i];
            const double scale = weight(i);
            length = std::max(length, change * scale);
            previous = std::max(previous, std::abs(m_previous[i]) * scale);
            relative = std::max(relative, change / (std::abs(m_z[i]) + 1e-6 * m_at.peak[i] + 1e-150));
            poison += 0 * m_z[i];
            settles &= change <= 0.5 * std::abs(earlier[i]) + 1e-13 * std::abs(m_z[i]);
            m_previous[i] = m_correction[i];
        }
        const double contraction = length / previous;
        // The rate is that of the leading unknown, so it is only trusted once every correction is small and shrinking.
        const bool converged = settles && relative * std::max(4 * contraction, relative) <= m_at.rtol;
        return {length, contraction, converged, poison == 0};
    }

    bool accept(double* z, int sign)
    {
        for (int i = 0; i < m_size; ++i)
            z[i] = m_z[i];
        m_at.rememberRoot(z);
        m_sign = sign;
        return true;
    }

    Linearisation m_at;
    const int m_size;
    std::vector<double> m_z, m_correction, m_previous;
    int m_sign = 0; ///< Of the Jacobian's determinant at the last root; 0 if unknown.

private:
    /// Whether the Jacobian after the first step would have given a similar step. From near a fold, that step may land
    /// next to a root of another branch, and converge there.
    bool slopeHeld()
    {
        if (!m_at.linear->solve(m_firstResidual.data()))
            return false;
        double difference = 0, sum = 0;
        for (int i = 0; i < m_size; ++i) {
            const double scale = weight(i);
            difference = std::max(difference, std::abs(m_firstResidual[i] - m_previous[i]) * scale);
            sum = std::max(sum, std::abs(m_firstResidual[i] + m_previous[i]) * scale);
        }
        return difference <= 0.4 * sum;
    }

    std::vector<double> m_firstResidual;
    RootSearch m_search;
};

/// Four sums in turn, so that each addition need not wait for the last.
double dot(int size, const double* a, const double* b)
{
    std::array<double, 4> sums{};
    int i = 0;
    for (; i + 4 <= size; i += 4) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; ++k)
            sums[k] += a[i + k] * b[i + k];
    }
    double sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    for (; i < size; ++i)
        sum += a[i] * b[i];
    return sum;
}

/// Adds Broyden's method. An inverse from another branch, with the other sign, never contracts.
///
/// With p the previous correction and c the next, each step mends the inverse H to (I + c·pᵀ / pᵀ(p − c))·H, in
/// products weighted by size. Within a solve these factors are kept apart, which costs next to nothing. Only the first,
/// which spans the whole move, is multiplied into H for the solves to come.
class NewtonAndBroyden final : public Newton {
public:
    using Newton::Newton;

    bool interpolate(double* z) override
    {
        m_hasInverse = (m_hasInverse || renewInverse(z)) && trackBySecants(z);
        if (m_hasInverse && m_updates > 0)
            keepFirstUpdate();
        return m_hasInverse;
    }

    bool search(double* z) override
    {
        m_hasInverse = false;
        return Newton::search(z);
    }

private:
    using Vector = std::vector<double>;

    /// The factor I + column·rowᵀ.
    struct Update {
        Vector column, row;
    };

    bool trackBySecants(double* z)
    {
        start(z);
        m_updates = 0;
        std::ranges::fill(m_recent, 0);
        for (int iteration = 0; iteration < mostIterations; ++iteration) {
            m_at.system.residual(m_z.data(), m_at.residual());
            if (m_at.residualIsZero())
                return accept(z, m_sign);
            applyInverse();
            if (iteration > 0 && !update())
                return isRounding() && accept(z, m_sign);
            // One unknown's correction may be tiny by chance, so each is compared with its last two.
            for (int i = 0; i < m_size; ++i)
                m_recent[i] = std::max(std::abs(m_previous[i]), m_recent[i]);
            m_spare = m_previous;
            const Progress progress = correct(m_recent);
            for (int i = 0; i < m_size; ++i)
                m_recent[i] = std::abs(m_spare[i]);
            if (!progress.finite || (iteration == 0 && progress.length > 1e-6 && !isStraight()))
                return false;
            // Secant steps converge unevenly, so the last rate says little about the next.
            if (iteration > 0 && progress.converged && progress.length <= m_at.rtol)
                return accept(z, m_sign);
        }
        return false;
    }

    void applyInverse()
    {
        constexpr int group = 8;
        double* const out = m_correction.data();
        std::ranges::fill(m_correction, 0);
        for (int j = 0; j < m_size; j += group)
            combineWide(m_size, out, out, std::min(group, m_size - j), m_at.residual() + j, m_columns.data() + j);
        for (const Update& factor : std::span(m_factors).first(m_updates))
            combine<1>(m_size, out, out, {dot(m_size, factor.row.data(), out)}, {factor.column.data()});
    }

    /// Whether half of the first step is left at its midpoint. Otherwise it may have crossed to another branch.
    bool isStraight()
    {
        combine<1>(m_size, m_spare.data(), m_z.data(), {0.5}, {m_previous.data()});
        m_at.system.residual(m_spare.data(), m_at.residual());
        applyInverse();
        double departure = 0, length = 0;
        for (int i = 0; i < m_size; ++i) {
            const double scale = weight(i);
            departure += std::abs(m_correction[i] - 0.5 * m_previous[i]) * scale;
            length += std::abs(m_previous[i]) * scale;
        }
        return departure < 0.2 * length;
    }

    /// Whether only rounding keeps the corrections from shrinking. Newton's step decides, with a fresh Jacobian.
    bool isRounding()
    {
        for (int i = 0; i < m_size; ++i) {
            if (!(std::abs(m_correction[i]) * weight(i) < 1e-10))
                return false;
        }
        m_at.evaluate(m_z.data());
        std::copy_n(m_at.residual(), m_size, m_correction.begin());
        return m_at.linear->factor(m_at.jacobian()) && m_at.linear->solve(m_correction.data()) &&
               m_at.isAtRoot(m_z.data(), m_correction.data(), -1);
    }

    /// Returns false if c is not much shorter than p.
    bool update()
    {
        Update& factor = m_factors[m_updates];
        double pp = 0, pc = 0, cc = 0;
        for (int i = 0; i < m_size; ++i) {
            const double scale = weight(i), p = m_previous[i] * scale, c = m_correction[i] * scale;
            pp += p * p;
            pc += p * c;
            cc += c * c;
            factor.row[i] = p * scale;
        }
        if (!(cc < 0.1 * pp))
            return false;
        const double reciprocal = 1 / (pp - pc);
        for (int i = 0; i < m_size; ++i) {
            factor.column[i] = m_correction[i] * reciprocal;
            m_correction[i] *= pp * reciprocal;
        }
        ++m_updates;
        return true;
    }

    void keepFirstUpdate()
    {
        const Update& factor = m_factors[0];
        for (double* column : m_columns)
            combine<1>(m_size, column, column, {dot(m_size, factor.row.data(), column)}, {factor.column.data()});
    }

    bool renewInverse(const double* z)
    {
        m_at.evaluate(z);
        if (!m_at.linear->factor(m_at.jacobian()) || m_at.linear->determinantSign() * m_sign < 0)
            return false;
        m_inverse.assign(static_cast<std::size_t>(m_size) * m_size, 0);
        if (m_columns.empty()) {
            for (int j = 0; j < m_size; ++j)
                m_columns.push_back(m_inverse.data() + static_cast<std::size_t>(j) * m_size);
            m_recent = m_spare = m_z;
            m_factors.assign(mostIterations, {m_z, m_z});
        }
        for (int j = 0; j < m_size; ++j) {
            m_columns[j][j] = 1;
            if (!m_at.linear->solve(m_columns[j]))
                return false;
        }
        return true;
    }

    Vector m_inverse;
    std::vector<double*> m_columns; ///< Of the inverse.
    std::vector<Update> m_factors;
    int m_updates = 0;
    Vector m_recent, m_spare;
    bool m_hasInverse = false;
};

} // namespace

std::unique_ptr<NonlinearSolver> makeNonlinearSolver(NonlinearSystem& system, std::unique_ptr<LinearSolver> linear,
                                                     double rtol)
{
    return std::make_unique<NewtonAndBroyden>(system, std::move(linear), rtol);
}

} // namespace understudy
