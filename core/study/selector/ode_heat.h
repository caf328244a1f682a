#pragma once

#include "core/base/progress.h"
#include "core/schedule/simulate.h"
#include "core/select/ode_features.h"

namespace understudy {

/// What `auto` would have asked the selector at one time.
struct OdeQuestion {
    double time = 0;
    OdeWindow window;
    OdeOutlook::Features features{};
    unsigned allowed = 0;
};

/// How far a heat goes, and how much work its method may do before the fallback takes over.
struct OdeCourse {
    OdeChoice fallback = OdeChoice::Rosenbrock;
    /// The method gets `caps[k]` of counted work for the way to `ends[k]`. Without any, it has no cap.
    std::vector<double> ends;
    std::vector<double> caps;
    /// It is broken off after so many steps, or after a quarter of them if it has done so much work.
    std::size_t mostSteps = SIZE_MAX;
    double mostWork = 1e300;
};

/// One run of a model with one method. All but `seconds` is the same every time.
struct OdeHeat {
    std::vector<double> times;   ///< Where each step began, and then where the last one ended.
    std::vector<double> seconds; ///< What each step took, with the driver's share.
    std::vector<double> work;    ///< Counted up to each of `times`.
    std::vector<bool> capped;    ///< For each of the course's ends.
    std::vector<OdeQuestion> questions;
    Table table; ///< Empty if the run failed or was broken off.
};

/// The model has states, and no self-stepping blocks or inputs.
OdeHeat runHeat(const Model& model, const SimulationSettings& settings, OdeChoice method, const OdeCourse& course,
                const Progress& progress);

} // namespace understudy
