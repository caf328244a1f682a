#pragma once

#include "core/solve/ode_costs.h"

#include <array>

namespace understudy {

/// The methods that `auto` chooses among.
enum class OdeChoice { Euler, Dopri5, Dop853, Rosenbrock, Bdf };
inline constexpr int odeChoiceCount = 5;
inline constexpr int odeFeatureCount = 22;

constexpr bool isImplicit(OdeChoice choice)
{
    return choice == OdeChoice::Rosenbrock || choice == OdeChoice::Bdf;
}

constexpr unsigned bitOf(OdeChoice choice)
{
    return 1U << static_cast<int>(choice);
}

/// What was seen in some steps of one method.
struct OdeWindow {
    static constexpr int samples = 3;

    OdeChoice method = OdeChoice::Dopri5;
    double span = 0;
    int steps = 0;
    int rejected = 0;
    int cuts = 0; ///< Steps that ended on a limit or were followed by a restart.
    int restarts = 0;
    double demand = 0;                   ///< The steps that accuracy and stability alone would have needed.
    double radius = 0;                   ///< The largest |eigenvalue| of ∂f/∂x.
    std::array<double, samples> bends{}; ///< AdaptiveMethod::bend() of some steps, ascending.
};

/// Counts the work of each method on one system, and turns the windows of a run into the selector's features.
class OdeOutlook {
public:
    using Features = std::array<double, odeFeatureCount>;

    OdeOutlook(const OdeCosts& costs, double rtol);

    void add(const OdeWindow& window);
    const Features& features() const { return m_features; }
    /// The methods to choose among, as for Chooser::choose().
    unsigned allowed() const { return m_allowed; }

    /// In the units of OdeCosts, with the driver's share.
    double work(OdeChoice method, double attempts, double restarts) const;

private:
    using ByMethod = std::array<double, odeChoiceCount>;

    ByMethod predictAttempts(const OdeWindow& window, double bend) const;

    ByMethod m_attemptWork{};
    ByMethod m_restartWork{};
    ByMethod m_strides{}; ///< The step that accuracy allows, over that of Dopri5.
    ByMethod m_reaches{}; ///< The step that a fast mode allows, times its eigenvalue.
    double m_bendScale = 0;
    double m_bdfStepsOfRestart = 0;
    /// Sums in which older windows count ever less.
    struct Past {
        ByMethod work{}; ///< What each method would have spent.
        double steps = 0;
        double rejected = 0;
        double cuts = 0;
        double restarts = 0;
    } m_past;
    bool m_wasCalm = false;
    Features m_features{};
    unsigned m_allowed = 0;
};

} // namespace understudy
