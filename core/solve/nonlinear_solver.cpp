#include "core/solve/nonlinear_solver.h"

#include "core/solve/root_search.h"
#include "core/solve/vectors.h"

#include <numeric>

namespace understudy {
namespace {

/// Newton's corrections halve at a double root, where two branches meet. A root is only tracked at a better rate.
constexpr double slowestContraction = 0.45;
constexpr int mostIterations = 12;

class Newton : public NonlinearSolver {
public:
    Newton(NonlinearSystem& system, LinearMethod linear, double rtol)
        : m_at(system, linear, rtol), m_size(m_at.size), m_z(m_size), m_correction(m_size), m_previous(m_size),
          m_firstResidual(m_size), m_search(m_at)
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
            const Progress progress = correct();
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

    /// Takes m_correction off m_z and keeps it as m_previous.
    Progress correct()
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
            settles &= change <= 0.5 * std::abs(m_previous[i]) + 1e-13 * std::abs(m_z[i]);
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

/// Keeps the inverse Jacobian between solves and mends it by Broyden's update. When that no longer contracts briskly,
/// Newton's method solves and renews it. An inverse from another branch, with the other sign, never contracts.
class Broyden final : public Newton {
public:
    Broyden(NonlinearSystem& system, LinearMethod linear, double rtol)
        : Newton(system, linear, rtol), m_inverse(static_cast<std::size_t>(m_size) * m_size), m_direction(m_size)
    {
    }

    bool track(double* z) override
    {
        if (m_hasInverse && trackBySecants(z))
            return true;
        m_hasInverse = false;
        return Newton::track(z) && renewInverse(z);
    }

    bool search(double* z) override { return Newton::search(z) && renewInverse(z); }

private:
    double* column(int j) { return m_inverse.data() + static_cast<std::size_t>(j) * m_size; }

    bool trackBySecants(double* z)
    {
        start(z);
        for (int iteration = 0; iteration < mostIterations; ++iteration) {
            m_at.system.residual(m_z.data(), m_at.residual());
            if (m_at.residualIsZero())
                return accept(z, m_sign);
            applyInverse();
            if (iteration > 0 && !update())
                return m_at.isAtRoot(m_z.data(), m_correction.data(), -1) && accept(z, m_sign);
            const Progress progress = correct();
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
        std::ranges::fill(m_correction, 0);
        for (int j = 0; j < m_size; ++j)
            combine<1>(m_size, m_correction.data(), m_correction.data(), {m_at.residual()[j]}, {column(j)});
    }

    /// Whether half of the first step is left at its midpoint. Otherwise it may have crossed to another branch.
    bool isStraight()
    {
        combine<1>(m_size, m_direction.data(), m_z.data(), {0.5}, {m_previous.data()});
        m_at.system.residual(m_direction.data(), m_at.residual());
        applyInverse();
        double departure = 0, length = 0;
        for (int i = 0; i < m_size; ++i) {
            departure += std::abs(m_correction[i] - 0.5 * m_previous[i]) * weight(i);
            length += std::abs(m_previous[i]) * weight(i);
        }
        return departure < 0.2 * length;
    }

    /// With p the previous correction and c this one, H += c·(pᵀH) / pᵀ(p − c), in products weighted by size.
    /// Returns false if c is not much shorter than p.
    bool update()
    {
        double pp = 0, pc = 0, cc = 0;
        for (int i = 0; i < m_size; ++i) {
            const double scale = weight(i), p = m_previous[i] * scale, c = m_correction[i] * scale;
            pp += p * p;
            pc += p * c;
            cc += c * c;
            m_direction[i] = p * scale;
        }
        if (!(cc < 0.1 * pp))
            return false;
        const double reciprocal = 1 / (pp - pc);
        for (int j = 0; j < m_size; ++j) {
            const double product = std::inner_product(m_direction.begin(), m_direction.end(), column(j), 0.0);
            combine<1>(m_size, column(j), column(j), {product * reciprocal}, {m_correction.data()});
        }
        for (double& correction : m_correction)
            correction *= pp * reciprocal;
        return true;
    }

    /// Always true: without an inverse, the next solve is Newton's.
    bool renewInverse(const double* z)
    {
        m_at.evaluate(z);
        m_hasInverse = m_at.linear->factor(m_at.jacobian());
        std::ranges::fill(m_inverse, 0);
        for (int j = 0; j < m_size && m_hasInverse; ++j) {
            column(j)[j] = 1;
            m_hasInverse = m_at.linear->solve(column(j));
        }
        return true;
    }

    std::vector<double> m_inverse; ///< By columns.
    std::vector<double> m_direction;
    bool m_hasInverse = false;
};

} // namespace

std::unique_ptr<NonlinearSolver> makeNonlinearSolver(NonlinearMethod method, LinearMethod linear,
                                                     NonlinearSystem& system, double rtol)
{
    if (method == NonlinearMethod::Broyden)
        return std::make_unique<Broyden>(system, linear, rtol);
    return std::make_unique<Newton>(system, linear, rtol);
}

} // namespace understudy
