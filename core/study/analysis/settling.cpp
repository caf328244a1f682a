#include "core/study/analysis/settling.h"

#include "core/base/text.h"
#include "core/solve/nonlinear_solver.h"

#include <algorithm>

namespace understudy {
namespace {

using Kind = Quantity::Kind;
using Vector = std::vector<double>;

constexpr double rounding = 2e-15;

bool isPort(const Quantity& quantity)
{
    return quantity.kind == Kind::Input || quantity.kind == Kind::Output;
}

/// The equations r(z) = 0 of rest: F = 0 for a state, and F = z for whatever delays or holds a value.
class Rest final : public NonlinearSystem {
public:
    explicit Rest(OperatingPoint& point) : m_point(point), m_start(point.position()) {}

    Vector imbalance() const
    {
        const OperatingPoint::Position& at = m_point.position();
        Vector r(at.z.size());
        for (std::size_t i = 0; i < r.size(); ++i) {
            const Quantity& quantity = m_point.quantities()[i];
            r[i] = isPort(quantity) ? 0 : at.f[i] - (quantity.kind == Kind::State ? 0 : at.z[i]);
        }
        return r;
    }

    /// ∂r/∂z. An infinite slope, as of an empty tank's outflow, counts as none, so that a step can leave it.
    Vector slopes() const
    {
        const std::vector<Quantity>& quantities = m_point.quantities();
        Vector values(m_point.pattern().rows.size());
        forEachEntry(m_point.pattern(), [&](int entry, int row, int column) {
            const double slope = m_point.position().jacobian[entry];
            values[entry] = (isPort(quantities[row]) || !std::isfinite(slope) ? 0 : slope) -
                            (row == column && quantities[row].kind != Kind::State ? 1 : 0);
        });
        return values;
    }

    void restart() { m_point.restore(m_start); }

    /// Moves to a root that Newton's method finds, from here or from other starts.
    bool search()
    {
        Vector z = m_start.z;
        if (!makeNonlinearSolver(*this, makeLinearSolver(LinearMethod::SparseGauss, pattern()), 1e-10)
                 ->search(z.data()))
            return false;
        return tryAt(z.data());
    }

private:
    bool tryAt(const double* z)
    {
        Vector trial = m_start.z;
        for (std::size_t i = 0; i < trial.size(); ++i)
            trial[i] = isPort(m_point.quantities()[i]) ? trial[i] : z[i];
        restart();
        return m_point.moveTo(trial);
    }

    const SparsePattern& pattern() override { return m_point.pattern(); }

    void residual(const double* z, double* r) override
    {
        const bool defined = tryAt(z);
        std::ranges::copy(imbalance(), r);
        for (std::size_t i = 0; i < m_start.z.size(); ++i)
            r[i] = !defined ? NAN : isPort(m_point.quantities()[i]) ? m_start.z[i] - z[i] : r[i];
    }

    void residualAndJacobian(const double* z, double* values) override
    {
        residual(z, values);
        std::ranges::copy(slopes(), values + m_start.z.size());
    }

    OperatingPoint& m_point;
    OperatingPoint::Position m_start;
};

/// Steps grow no more than progress needs, since rounding spoils the conserved sums in very long ones.
double growthAfter(double improvement)
{
    return improvement > 30 ? 1 : improvement > 1.5 ? 2 : 8;
}

/// Pseudo-transient continuation (Kelley and Keyes 1998): implicit Euler steps of M·z′ = r that grow until they are
/// Newton's. They keep every conserved sum, and need no regular Jacobian. All tests are relative to each quantity's
/// own size, so units do not matter.
class Relaxation {
public:
    /// With `keepsCourse`, no step is so long that it runs against a growing mode, towards an unstable point.
    Relaxation(OperatingPoint& point, const Rest& rest, bool keepsCourse)
        : m_point(point), m_rest(rest), m_pattern(point.pattern()), m_keepsCourse(keepsCourse),
          m_solver(makeLinearSolver(LinearMethod::SparseGauss, m_pattern)), m_peaks(m_pattern.size),
          m_imbalancePeaks(m_pattern.size), m_span(point.settings().stop - point.settings().start),
          m_length(1e-6 * m_span)
    {
        // A lag of a delay's length holds as much in transit as the delay does.
        for (const Quantity& quantity : point.quantities()) {
            const double lag = quantity.kind == Kind::Sampler ? 1e-9 * quantity.seconds : quantity.seconds;
            m_masses.push_back(quantity.kind == Kind::State ? 1 : lag);
        }
        observe();
    }

    bool run(const Progress& progress)
    {
        const int mostSteps = 3000 + 10 * std::min(m_pattern.size, 2000);
        for (int count = 0; count < mostSteps && m_length < 1e100 * m_span && m_length > 1e-40 * m_span; ++count) {
            progress.throwIfCancelled();
            if (roundToZero() || m_misfit == 0 || (m_misfit <= rounding && m_moved < 1e-3) ||
                (m_misfit <= 1e-9 && m_moved <= 1e-10 && m_lastLength >= 1e3 * m_span))
                return true;
            const double before = m_misfit;
            const double error = step();
            if (error <= 1 && before < 100 * rounding && m_moved > 0.3)
                return false; // It has drifted so far that its rate is about to be lost in rounding.
            if (error <= 1)
                m_length *= std::min(growthAfter(before / m_misfit), 1.5 / std::sqrt(error + 1e-9));
            else
                m_length /= 3;
        }
        return false;
    }

    /// The quantity that is furthest from rest.
    int worst() const { return m_worst; }

private:
    double size(int i) const { return std::max(std::abs(m_point.position().z[i]), 1e-3 * m_peaks[i]); }

    /// The misfit is the largest imbalance, as a share of the terms that make it up.
    void observe()
    {
        m_r = m_rest.imbalance();
        m_slopes = m_rest.slopes();
        for (int i = 0; i < m_pattern.size; ++i)
            m_peaks[i] = std::max(m_peaks[i], std::abs(m_point.position().z[i]));
        Vector terms(m_r.size(), 1e-300);
        Vector formerTerms(m_r.size());
        forEachEntry(m_pattern, [&](int entry, int row, int column) {
            terms[row] += std::abs(m_slopes[entry] * m_point.position().z[column]);
            formerTerms[row] += std::abs(m_slopes[entry]) * m_peaks[column];
        });
        // Terms that are decaying to 0 count by their former size, unless a slope that grows without bound inflates it.
        for (int i = 0; i < m_pattern.size; ++i) {
            m_imbalancePeaks[i] = std::max(m_imbalancePeaks[i], std::abs(m_r[i]));
            terms[i] += 1e-3 * std::min(formerTerms[i], m_imbalancePeaks[i]);
        }
        m_misfit = 0;
        for (int i = 0; i < m_pattern.size; ++i) {
            if (const double share = std::abs(m_r[i]) / terms[i]; share > m_misfit) {
                m_misfit = share;
                m_worst = i;
            }
        }
    }

    /// Returns its error over what is allowed. With more than 1 the point has not moved.
    double step()
    {
        Vector matrix(m_slopes.size());
        forEachEntry(m_pattern, [&](int entry, int row, int column) {
            matrix[entry] = (row == column ? m_masses[row] / m_length : 0) - m_slopes[entry];
        });
        Vector move = m_r;
        if (!m_solver->factor(matrix.data()) || (m_keepsCourse && m_solver->determinantSign() < 0) ||
            !m_solver->solve(move.data()))
            return INFINITY;
        const OperatingPoint::Position from = m_point.position();
        Vector aim = from.z;
        for (int i = 0; i < m_pattern.size; ++i)
            aim[i] += isPort(m_point.quantities()[i]) ? 0 : move[i];
        if (!std::ranges::all_of(aim, [](double z) { return std::abs(z) < 1e150; }) || !m_point.moveTo(aim))
            return INFINITY;

        // The step is judged by how far the equations have departed from their slopes.
        const Vector& z = m_point.position().z;
        Vector departure = m_rest.imbalance();
        for (int i = 0; i < m_pattern.size; ++i)
            departure[i] = z[i] == aim[i] ? departure[i] - m_masses[i] / m_length * move[i] : 0;
        m_solver->solve(departure.data());
        double error = 0;
        double stride = 0;
        for (int i = 0; i < m_pattern.size; ++i) {
            if (const double scale = std::max(m_peaks[i], std::abs(z[i])); scale > 0) {
                error = std::max(error, m_peaks[i] > 0 ? std::abs(departure[i]) / scale : 0);
                stride = std::max(stride, std::abs(aim[i] - from.z[i]) / scale);
            }
        }
        error /= 0.25 * std::min(stride, 1.0) + 1e-5;
        if (!(error <= 1)) {
            m_point.restore(from);
            return INFINITY;
        }
        observe();
        m_lastLength = m_length;
        m_moved = 0;
        for (int i = 0; i < m_pattern.size; ++i)
            m_moved = std::max(m_moved, std::abs(z[i] - from.z[i]) / (size(i) + 1e-300));
        return error;
    }

    /// What has decayed to nearly nothing becomes 0, if that solves the equations.
    bool roundToZero()
    {
        const OperatingPoint::Position found = m_point.position();
        Vector z = found.z;
        for (int i = 0; i < m_pattern.size; ++i)
            z[i] = std::abs(z[i]) < 1e-10 * m_peaks[i] ? 0 : z[i];
        if (z == found.z || !m_point.moveTo(z))
            return false;
        observe();
        if (m_misfit <= rounding)
            return true;
        m_point.restore(found);
        observe();
        return false;
    }

    OperatingPoint& m_point;
    const Rest& m_rest;
    const SparsePattern& m_pattern;
    bool m_keepsCourse;
    std::unique_ptr<LinearSolver> m_solver;
    Vector m_masses, m_peaks, m_imbalancePeaks, m_r, m_slopes;
    double m_span;
    double m_length; ///< Of the next step.
    double m_lastLength = 0;
    double m_moved = 0; ///< By the last step, as a share.
    double m_misfit = 0;
    int m_worst = 0;
};

} // namespace

void settle(OperatingPoint& point, const Progress& progress)
{
    if (point.quantities().empty())
        return;
    Rest rest(point);
    Relaxation natural(point, rest, true);
    if (natural.run(progress))
        return;
    const Quantity& restless = point.quantities()[natural.worst()];
    rest.restart();
    if (Relaxation(point, rest, false).run(progress) || (rest.search() && Relaxation(point, rest, false).run(progress)))
        return;
    throw Error({.block = restless.block},
                "found no steady state with the sources held at t = " + roundedText(point.time()) + ": " +
                    (restless.name == restless.block ? "its state" : restless.name) + " keeps changing");
}

} // namespace understudy
