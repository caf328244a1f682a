#include "core/select/ode_features.h"

#include "core/select/problem_class.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace understudy {
namespace {

using enum OdeChoice;

constexpr std::array<std::string_view, odeChoiceCount> methodNames{"euler", "dopri5", "dop853", "rosenbrock", "bdf"};
constexpr std::array<std::string_view, odeFeatureCount> featureNames{"log_euler_cost_now",
                                                                     "log_dopri5_cost_now",
                                                                     "log_dop853_cost_now",
                                                                     "log_rosenbrock_cost_now",
                                                                     "log_bdf_cost_now",
                                                                     "log_euler_cost",
                                                                     "log_dopri5_cost",
                                                                     "log_dop853_cost",
                                                                     "log_rosenbrock_cost",
                                                                     "log_bdf_cost",
                                                                     "log_modelling_depth",
                                                                     "log_precision",
                                                                     "log_size",
                                                                     "log_entries_a_row",
                                                                     "log_frequency_times_step",
                                                                     "log_step",
                                                                     "order",
                                                                     "implicit",
                                                                     "log_events_a_step",
                                                                     "cut_share",
                                                                     "rejected_share",
                                                                     "log_steps_seen"};
constexpr int firstOfSystem = 2 * odeChoiceCount;
constexpr int firstOfSteps = firstOfSystem + 4;

// The constants of the estimates below were fitted to the specimens that are not held out.

/// The steps that Bdf loses where one is cut short.
constexpr double bdfStepsOfCut = 1.5;

/// How far beyond so many times the least cost a method lies says nothing about the others.
constexpr double hopeless = 12;

/// A natural logarithm that is a number whatever `value` is.
double logWithin(double value, double low, double high)
{
    return std::log(value > low ? std::min(value, high) : low);
}

/// Of one elimination. Up to three entries a row make a chain, and a dozen in no order fill nearly everything in.
double factoringWork(double size, double entries)
{
    if (size <= 12)
        return size * size * (size > 8 ? 2.2 : 0.4);
    const double filled = size * std::clamp((entries / size - 3) / 9, 0.0, 1.0);
    return filled * filled * (7 + 0.04 * filled);
}

} // namespace

ClassInfo odeClass()
{
    return {"ode", methodNames, featureNames};
}

OdeOutlook::OdeOutlook(const OdeCosts& costs, double rtol)
{
    const double n = costs.size, f = 0.55 * costs.derivative, entries = costs.entries, probes = costs.probes;
    const double factoring = factoringWork(n, entries);
    m_attemptWork = {70 + 2.2 * f + n + 1.5 * probes, 110 + 6.2 * f + n + 2 * probes,
                     180 + 14.5 * f + (n < 24 ? 8 : 2) * n + 2.5 * probes,
                     90 + 11.5 * f + 50 * n + 2 * entries + factoring + 2 * probes,
                     205 + 3.3 * f + 12 * n + 0.5 * entries + 0.1 * factoring + 1.5 * probes};
    const double restart = 40 + f + 0.5 * costs.instant + 2 * probes + 7 * n, jacobian = f + 2 * entries;
    m_restartWork = {restart, restart, restart, restart + jacobian, restart + jacobian};

    rtol = std::clamp(rtol, 1e-14, 1.0);
    const double looseness = rtol / 1e-6, root = std::pow(rtol, 0.3);
    m_strides = {2.56 * root, 1, 2.38 * std::pow(looseness, -0.038), 1.39 * std::pow(looseness, 0.038), 0.63};
    // At a tight tolerance an explicit method follows a fast mode well inside its region of stability.
    const double shortfall = 1 + 0.69 * std::pow(looseness, -0.177);
    m_reaches = {0.93 / shortfall, 2.53 / shortfall, 3.57 / shortfall, INFINITY, INFINITY};
    m_bendScale = root * std::pow(looseness, 0.13);
    m_bdfStepsOfRestart = 10.2 * std::pow(looseness, -0.043);
    std::ranges::copy(std::array{logWithin(costs.derivative / n, 0.3, 300), std::log(rtol), std::log(n),
                                 logWithin(entries / n, 1, 1e3)},
                      m_features.begin() + firstOfSystem);

    // The first steps are short whatever the method, and show nothing yet that would justify a Jacobian.
    add({.span = 1, .steps = 24, .cuts = 24});
    m_past = {};
    m_allowed = bitOf(Dopri5) | bitOf(Dop853);
}

double OdeOutlook::work(OdeChoice method, double attempts, double restarts) const
{
    return attempts * m_attemptWork[static_cast<int>(method)] + restarts * m_restartWork[static_cast<int>(method)];
}

/// Everything goes through the steps that Dopri5 would need for accuracy alone. There are two estimates of those: the
/// window's own steps, and how sharply the solution bends, which counts for more where stability set the steps.
OdeOutlook::ByMethod OdeOutlook::predictAttempts(const OdeWindow& window, double bend) const
{
    constexpr ByMethod stepsOfBend{1.37, 2.23, 2.23, 3.66, 3.66};
    constexpr ByMethod trustInBend{0.71, 0.14, 0.14, 0.6, 0.6};
    constexpr ByMethod edgesOfStability{2.5, 4, 6.5, 1e6, 1e6};
    const int own = static_cast<int>(window.method);
    const bool isExplicit = !isImplicit(window.method);
    const double steps = window.steps, cuts = window.cuts, restarts = window.restarts;
    const double turns = std::min(window.radius * window.span, steps * edgesOfStability[own]);

    const double lost = window.method == Bdf ? bdfStepsOfCut * cuts + m_bdfStepsOfRestart * restarts : 0;
    const double byOwnSteps = std::max(window.demand + window.rejected - lost, 0.1 * steps) * m_strides[own];
    const double byBend = steps * stepsOfBend[own] * bend;
    const double nearEdge = 7.3 * turns / steps / m_reaches[own], stiff = 1 - 1 / (1 + nearEdge * nearEdge);
    const double accurate =
        byOwnSteps * std::pow(std::min(byBend / byOwnSteps, 2.5), std::lerp(trustInBend[own], 1, 0.29 * stiff));
    // Each restart may set off a fast transient, which an implicit method has to follow too.
    const double transients =
        isExplicit && restarts > 0 ? 0.16 * restarts * std::log1p(0.1 * turns / (restarts + 1)) : 0;

    ByMethod attempts{};
    for (int index = 0; index < odeChoiceCount; ++index) {
        const auto method = static_cast<OdeChoice>(index);
        const double stable = (isExplicit ? 1 : 0.59) * turns / m_reaches[index];
        const double needed = (method == Euler ? std::max(accurate, byBend) : accurate) / m_strides[index] +
                              (isImplicit(method) ? transients : 0);
        attempts[index] = std::sqrt(stable * stable + needed * needed + cuts * cuts);
    }
    attempts[static_cast<int>(Bdf)] +=
        bdfStepsOfCut * cuts + m_bdfStepsOfRestart * restarts * std::min(1.0, (accurate + 1) / (cuts + 1));
    attempts[own] *= std::pow((steps + window.rejected) / attempts[own], 0.21);
    return attempts;
}

void OdeOutlook::add(const OdeWindow& window)
{
    constexpr ByMethod orders{1, 5, 8, 5, 4};
    const double steps = window.steps, kept = std::exp(-steps / 1100);
    double product = 1;
    for (const double bend : window.bends)
        product *= std::min(bend, 1e30) + 0.01;
    const double bend = std::pow(product, 0.5 / OdeWindow::samples) * m_bendScale;

    ByMethod now = predictAttempts(window, bend);
    for (int index = 0; index < odeChoiceCount; ++index) {
        now[index] = work(static_cast<OdeChoice>(index), now[index], window.restarts);
        m_past.work[index] = kept * m_past.work[index] + now[index];
    }
    // Stiffness that has gone must not be remembered for long.
    const bool isCalm = now[static_cast<int>(Dopri5)] < now[static_cast<int>(Rosenbrock)];
    if (std::exchange(m_wasCalm, isCalm) && isCalm && isImplicit(window.method) &&
        m_past.work[static_cast<int>(Dopri5)] > hopeless * m_past.work[static_cast<int>(Rosenbrock)])
        m_past.work = now;
    m_past.steps = kept * m_past.steps + steps;
    m_past.rejected = kept * m_past.rejected + window.rejected;
    m_past.cuts = kept * m_past.cuts + window.cuts;
    m_past.restarts = kept * m_past.restarts + window.restarts;

    const double leastNow = std::ranges::min(now), leastPast = std::ranges::min(m_past.work);
    for (int index = 0; index < odeChoiceCount; ++index) {
        m_features[index] = logWithin(now[index] / leastNow, 1, hopeless);
        m_features[odeChoiceCount + index] = logWithin(m_past.work[index] / leastPast, 1, hopeless);
    }
    std::ranges::copy(std::array{logWithin(window.radius * window.span / steps, 0.01, 100), logWithin(bend, 0.003, 3),
                                 orders[static_cast<int>(window.method)], isImplicit(window.method) ? 1.0 : 0.0,
                                 std::log(m_past.restarts / m_past.steps + 0.003), m_past.cuts / m_past.steps,
                                 m_past.rejected / m_past.steps, std::log(m_past.steps)},
                      m_features.begin() + firstOfSteps);
    // Euler's own steps are never the cheapest, so it is offered only where most steps are cut short anyway.
    m_allowed = 2 * window.cuts >= window.steps ? ~0U : ~bitOf(Euler);
    // Far beyond its region of stability an explicit method can only lose, and the clipped features do not show how
    // far.
    for (const OdeChoice method : {Euler, Dopri5, Dop853}) {
        if (now[static_cast<int>(method)] > hopeless * leastNow && isImplicit(window.method))
            m_allowed &= ~bitOf(method);
    }
}

} // namespace understudy
