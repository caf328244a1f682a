#include "core/solve/auto_method.h"

#include "core/select/ode_choice.h"
#include "core/solve/adaptive_method.h"

#include <optional>
#include <utility>

namespace understudy {
namespace {

constexpr int shortestWindow = 24;
constexpr int longestWindow = 192;

/// Steps are taken in windows, and after each the selector is asked again. A new method is on trial at first:
/// if it spends more work on a unit of time than the last one did, it is barred for a while.
/// Work is counted from evaluations, never timed.
class AutoMethod final : public OdeMethod {
public:
    AutoMethod(OdeSystem& system, const Tolerance& tolerance)
        : m_system(system), m_tolerance(tolerance),
          m_choice(chooseOdeMethod({.size = system.size(), .rtol = tolerance.rtol})), m_method(&method(m_choice))
    {
    }

    void restart(double t, const double* x) override
    {
        if (m_window.steps == 0) {
            m_window.start = t;
        } else {
            m_recentRestarts += !m_justRestarted;
            m_window.cuts += !m_justRestarted && !m_justCut;
        }
        m_justRestarted = true;
        m_method->restart(t, x);
    }

    bool step(double limit) override
    {
        if (m_window.steps >= m_windowLength) [[unlikely]]
            review();
        if (!m_method->step(limit) && !fallBack(limit)) [[unlikely]]
            return false;
        m_justRestarted = false;
        m_justCut = m_method->time() == limit;
        m_window.cuts += m_justCut;
        // Of three samples the middle one counts, since a single estimate may be far out.
        if (const int left = m_windowLength - ++m_window.steps; left < 3) [[unlikely]]
            m_window.radii[left] = m_method->spectralRadius();
        return true;
    }

    void interpolate(double t, std::span<const int> which, double* x) override { m_method->interpolate(t, which, x); }
    double time() const override { return m_method->time(); }
    const double* state() const override { return m_method->state(); }
    double nextStepSize() const override { return m_method->nextStepSize(); }
    int limitingState() const override { return m_method->limitingState(); }

    std::string_view name() const override
    {
        const auto steps = [](const Candidate& one) { return one.method ? one.method->statistics().steps : -1; };
        return std::ranges::max_element(m_candidates, {}, steps)->method->name();
    }

    OdeStatistics statistics() const override
    {
        OdeStatistics total;
        for (const Candidate& one : m_candidates) {
            const OdeStatistics part = one.method ? one.method->statistics() : OdeStatistics{};
            total = {total.steps + part.steps, total.rejected + part.rejected, total.derivatives + part.derivatives,
                     total.jacobians + part.jacobians};
        }
        return total;
    }

private:
    struct Candidate {
        std::unique_ptr<AdaptiveMethod> method;
        double barredUntil = 0; ///< In total work.
        double barredAtPace = 0;
        double penalty = 0; ///< The length of its last bar, in work.
    };

    struct Window {
        double start = 0;
        double workBefore = 0;
        int steps = 0;
        int cuts = 0;

        std::array<double, 3> radii{};
    };

    struct Predecessor {
        OdeChoice choice;
        double pace; ///< Work over time.
        double stepSize;
        double totalWork;
    };

    Candidate& candidate(OdeChoice choice) { return m_candidates[static_cast<int>(choice)]; }

    AdaptiveMethod& method(OdeChoice choice)
    {
        constexpr std::array makers{makeDopri5, makeDop853, makeRosenbrock, makeBdf};
        auto& made = candidate(choice).method;
        if (!made)
            made = makers[static_cast<int>(choice)](m_system, m_tolerance);
        return *made;
    }

    /// The current method's work so far, in explicit stages. The weights cover the linear algebra.
    double work() const
    {
        constexpr std::array<double, odeChoiceCount> perDerivative{1, 1.1, 2, 4};
        const OdeStatistics counts = m_method->statistics();
        return perDerivative[static_cast<int>(m_choice)] * static_cast<double>(counts.derivatives) +
               5 * static_cast<double>(counts.jacobians);
    }

    void review()
    {
        const double spent = work() - m_window.workBefore, span = time() - m_window.start, pace = spent / span;
        m_totalWork += spent;
        m_recentSteps += m_window.steps;
        if (m_recentSteps > 1000) {
            m_recentSteps /= 2;
            m_recentRestarts /= 2;
        }
        if (m_predecessor && pace > m_predecessor->pace)
            return reviewSlowTrial();
        if (m_predecessor && pace < 0.5 * m_predecessor->pace)
            candidate(m_choice).penalty = 0;
        m_predecessor.reset();

        const OdeChoice choice = chooseOdeMethod(features(span, pace));
        if (choice != m_choice) {
            m_predecessor = {m_choice, pace, nextStepSize(), m_totalWork};
            changeTo(choice, nextStepSize());
        } else {
            openWindow(std::min(2 * m_windowLength, isImplicit(m_choice) ? 2 * shortestWindow : longestWindow));
        }
    }

    OdeFeatures features(double span, double pace)
    {
        const double steps = m_window.steps;
        std::ranges::sort(m_window.radii);
        // A short calm is not worth leaving an implicit method for, so the window before counts too.
        const double stiffness = m_window.radii[1] * std::min(span / steps * 2, nextStepSize());
        const double earlierStiffness = std::exchange(m_lastStiffness, stiffness);
        OdeFeatures features{.size = m_system.size(),
                             .rtol = m_tolerance.rtol,
                             .current = m_choice,
                             .steps = m_window.steps,
                             .stiffness = isImplicit(m_choice) ? std::max(stiffness, earlierStiffness) : stiffness,
                             .cutShare = m_window.cuts / steps,
                             .restartShare = m_recentRestarts / m_recentSteps};
        // A problem that has become much harder is a new one.
        std::ranges::transform(m_candidates, features.barred.begin(), [&](const Candidate& one) {
            return m_totalWork < one.barredUntil && (pace < 4 * one.barredAtPace || isImplicit(m_choice));
        });
        return features;
    }

    /// Each bar is longer than the last, so that lost trials remain a small share of a run. An implicit method's trials
    /// lengthen too: it needs time to damp the ringing that an explicit one keeps up at the edge of stability.
    void reviewSlowTrial()
    {
        Candidate& slow = candidate(m_choice);
        const Predecessor before = *m_predecessor;
        const double spent = m_totalWork - before.totalWork;
        if (isImplicit(m_choice) && spent < 0.15 * slow.penalty)
            return openWindow(m_windowLength);
        slow.penalty = 3 * std::max(slow.penalty, spent);
        slow.barredUntil = m_totalWork + slow.penalty;
        slow.barredAtPace = before.pace;
        m_predecessor.reset();
        changeTo(before.choice, before.stepSize);
    }

    void changeTo(OdeChoice choice, double stepSize)
    {
        AdaptiveMethod& next = method(choice);
        next.takeOver(*m_method, stepSize);
        m_choice = choice;
        m_method = &next;
        // Bdf spends its first steps on raising its order.
        openWindow(choice == OdeChoice::Bdf ? 3 * shortestWindow : shortestWindow);
    }

    void openWindow(int length)
    {
        m_windowLength = length;
        m_window = {.start = time(), .workBefore = work()};
    }

    bool fallBack(double limit)
    {
        const OdeChoice failed = m_choice;
        m_predecessor.reset();
        changeTo(isImplicit(failed) ? OdeChoice::Dopri5 : OdeChoice::Rosenbrock, nextStepSize());
        return m_method->step(limit);
    }

    OdeSystem& m_system;
    const Tolerance& m_tolerance;
    std::array<Candidate, odeChoiceCount> m_candidates;
    OdeChoice m_choice;
    AdaptiveMethod* m_method;
    std::optional<Predecessor> m_predecessor; ///< Set while the current method is on trial.
    Window m_window;
    int m_windowLength = shortestWindow;
    double m_totalWork = 0;
    double m_lastStiffness = 0;
    double m_recentSteps = 0;
    double m_recentRestarts = 0;
    bool m_justRestarted = false;
    bool m_justCut = false;
};

} // namespace

std::unique_ptr<OdeMethod> makeAutoMethod(OdeSystem& system, const Tolerance& tolerance)
{
    return std::make_unique<AutoMethod>(system, tolerance);
}

} // namespace understudy
