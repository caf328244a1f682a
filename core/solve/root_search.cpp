#include "core/solve/root_search.h"

#include "core/solve/vectors.h"

#include <functional>

namespace understudy {
namespace {

constexpr int mostIterations = 200;
constexpr int mostHalvings = 100;

/// Between 1 and 2, and different for each unknown, since differences of unknowns are often where r is singular.
double uneven(int i)
{
    return 1 + std::fmod(0.6180339887498949 * i, 1.0);
}

} // namespace

RootSearch::RootSearch(Linearisation& at)
    : m_at(at), m_size(at.size), m_diagonal(diagonalEntries(at.pattern)), m_z(m_size), m_step(m_size), m_trial(m_size),
      m_correction(m_size), m_root(m_size), m_matrix(at.pattern.rows.size())
{
}

bool RootSearch::find(double* z)
{
    std::copy_n(z, m_size, m_z.begin());
    const bool found = substitute() || descendFromAnyStart(z);
    m_root = m_z;
    if (!found || !isIsolated())
        return false;
    std::ranges::copy(m_root, z);
    return true;
}

/// A loop through logic has the Jacobian ±I. Damping would feed it values that it never takes.
bool RootSearch::substitute()
{
    for (int pass = 0; pass < 2 * m_size + 20; ++pass) {
        m_at.evaluate(m_z.data());
        if (m_at.residualIsZero())
            return true;
        bool plain = allFinite(m_size, m_at.residual());
        forEachEntry(m_at.pattern, [&](int entry, int row, int column) {
            plain &= std::abs(m_at.jacobian()[entry]) == (row == column ? 1 : 0);
        });
        if (!plain)
            return false;
        for (int i = 0; i < m_size; ++i)
            m_z[i] -= m_at.residual()[i] * m_at.jacobian()[m_diagonal[i]];
    }
    return false;
}

bool RootSearch::descendFromAnyStart(const double* z)
{
    std::copy_n(z, m_size, m_z.begin());
    if (descend())
        return true;
    const bool hasSize = std::any_of(z, z + m_size, [](double value) { return value != 0; });
    return (hasSize && descendFromAround(z, true)) || descendFromAround(z, false);
}

bool RootSearch::descendFromAround(const double* z, bool relative)
{
    for (const double distance : {1e-3, 0.1, 1.0, 3.0, 10.0, 1e-6, 1e3, 1e-9, 1e6, 1e-12, 1e9, 1e-15, 1e12}) {
        // All unknowns upwards, all downwards, then in turns.
        for (int signs = 0; signs < (m_size == 1 ? 2 : 4); ++signs) {
            for (int i = 0; i < m_size; ++i) {
                const double from = std::isfinite(z[i]) ? z[i] : 0;
                const double sign = (signs + (signs < 2 ? 0 : i)) % 2 == 0 ? 1 : -1;
                m_z[i] = from + sign * distance * uneven(i) * (relative && from != 0 ? std::abs(from) : 1);
            }
            if (descend())
                return true;
        }
    }
    return false;
}

/// Damped Newton iteration on m_z.
bool RootSearch::descend()
{
    int smallSteps = 0;
    for (int iteration = 0;; ++iteration) {
        m_at.evaluate(m_z.data());
        if (m_at.residualIsZero())
            return true;
        bool exact = false;
        if (!newtonStep(exact))
            return false;
        // One small step proves little where the slope is nearly infinite.
        smallSteps = exact && stepIsNegligible() ? smallSteps + 1 : 0;
        if (smallSteps == 3)
            return true;
        if (smallSteps > 0 && iteration < mostIterations)
            std::ranges::transform(m_z, m_step, m_z.begin(), std::plus()); // Damping would only judge rounding noise.
        else if (iteration == mostIterations || !takeDampedStep())
            return m_at.residualIsRounding(m_z.data()) || (exact && stoppedByRounding());
    }
}

/// Sets m_step. Where the Jacobian is singular or not finite, a regular matrix close to it stands in.
bool RootSearch::newtonStep(bool& exact)
{
    if (!allFinite(m_size, m_at.residual()))
        return false;
    exact = m_at.linear->factor(m_at.jacobian());
    if (!exact) {
        std::transform(m_at.jacobian(), m_at.jacobian() + m_matrix.size(), m_matrix.begin(),
                       [](double value) { return std::isfinite(value) ? value : 0; });
        for (const int entry : m_diagonal)
            m_matrix[entry] = m_matrix[entry] != 0 ? m_matrix[entry] * (1 + 1e-6) : -1;
        if (!m_at.linear->factor(m_matrix.data()))
            return false;
    }
    std::transform(m_at.residual(), m_at.residual() + m_size, m_step.begin(), std::negate());
    return m_at.linear->solve(m_step.data()) && allFinite(m_size, m_step.data());
}

RootSearch::Probe RootSearch::probe(double damping)
{
    for (int i = 0; i < m_size; ++i)
        m_trial[i] = m_z[i] + damping * m_step[i];
    m_at.system.residual(m_trial.data(), m_correction.data());
    if (!m_at.linear->solve(m_correction.data()))
        return {std::nan(""), std::nan("")};
    double steps = 0, corrections = 0, products = 0;
    for (int i = 0; i < m_size; ++i) {
        const double scale = std::max({std::abs(m_z[i]), std::abs(m_step[i]), m_at.peak[i]});
        if (scale == 0) {
            corrections += 0 * m_correction[i];
            continue;
        }
        const double step = m_step[i] / scale, correction = -m_correction[i] / scale;
        steps += step * step;
        corrections += correction * correction;
        products += step * correction;
    }
    return {std::sqrt(corrections / steps), products / steps};
}

/// Shortens the step until the next correction is smaller (Deuflhard's natural monotonicity test, which needs no scale
/// for the residuals). Once a correction points back, bisection finds even the narrow slope of a saturated high gain.
bool RootSearch::takeDampedStep()
{
    double before = 0, beyond = 0, damping = 1;
    for (int halving = 0; halving < mostHalvings; ++halving) {
        const Probe next = probe(damping);
        if (m_trial == m_z)
            return false;
        if (next.length <= (beyond > 0 ? 0.5 : 1 - damping / 4) && next.length < 1) {
            m_z = m_trial;
            return true;
        }
        if (next.along < 0)
            beyond = damping;
        else if (beyond > 0 && next.along >= 0)
            before = damping;
        else if (beyond > 0)
            break;
        damping = beyond > 0 ? (before + beyond) / 2 : damping / 2;
        // The bracket has closed on a root of the leading unknowns; the others get their turn from there.
        if (beyond > 0 && m_size > 1 && beyond - before < 1e-13 * beyond) {
            m_z = m_trial;
            return true;
        }
    }
    return false;
}

bool RootSearch::stepIsNegligible() const
{
    for (int i = 0; i < m_size; ++i) {
        if (std::abs(m_step[i]) > 1e-13 * std::max(std::abs(m_z[i]), 0.1 * m_at.peak[i]))
            return false;
    }
    return true;
}

/// Whether an iteration that gets no further has reached a root, though r hides terms much larger than the unknowns.
bool RootSearch::stoppedByRounding()
{
    if (m_at.isAtRoot(m_z.data(), m_step.data(), 1))
        return true;
    // At a first root of 0 no size is known. Rounding shows as a tiny residual on a slope that is straight far beyond
    // it.
    constexpr double far = 1e6;
    const bool tiny =
        std::all_of(m_at.residual(), m_at.residual() + m_size, [](double r) { return std::abs(r) < 1e-14; });
    return tiny && std::abs(probe(far).along / far + 1) < 1e-3;
}

/// Where the Jacobian at m_root is close to singular, the root is isolated if iterations from next to it come back.
bool RootSearch::isIsolated()
{
    // An unknown that is just passing through 0, as at a flow's reversal, is not small by nature.
    const double largest = std::abs(std::ranges::max(m_root, {}, [](double value) { return std::abs(value); }));
    const auto size = [&](int i) {
        const double known = std::max({std::abs(m_root[i]), m_at.peak[i], 1e-6 * largest});
        return known > 0 ? known : 1;
    };
    if (m_at.linear->factor(m_at.jacobian())) {
        for (int i = 0; i < m_size; ++i)
            m_step[i] = size(i) * uneven(i);
        bool regular = m_at.linear->solve(m_step.data());
        for (int i = 0; i < m_size; ++i)
            regular &= std::abs(m_step[i]) < 1e12 * size(i);
        if (regular)
            return true;
    }
    for (const double offset : {1e-2, -1e-2}) {
        for (int i = 0; i < m_size; ++i)
            m_z[i] = m_root[i] + offset * size(i) * uneven(i);
        m_at.evaluate(m_z.data());
        const bool startsAtRoot = m_at.residualIsRounding(m_z.data());
        if (!startsAtRoot && !descend())
            continue;
        double distance = 0;
        for (int i = 0; i < m_size; ++i)
            distance = std::max(distance, std::abs((m_z[i] - m_root[i]) / (offset * size(i))));
        // A far root belongs to another branch.
        if (distance > 0.02 && distance < 20)
            return false;
    }
    return true;
}

} // namespace understudy
