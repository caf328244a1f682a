#pragma once

#include "core/base/progress.h"
#include "core/diagram/block_type.h"
#include "core/select/problem_class.h"
#include "core/study/selector/specimens.h"

namespace understudy {

/// One problem that arose while a specimen ran, timed under every method of its class.
struct Contest {
    ProblemClass problemClass = ProblemClass::Ode;
    std::string specimen;
    bool heldOut = false;
    std::string problem; ///< Which one of the specimen's.
    int size = 0;
    std::vector<double> features; ///< Exactly what the scheduler would give the selector.
    /// For each method, its processor time at the accuracy asked for. A failure is charged its fallback too.
    std::vector<double> seconds;
    double choosingSeconds = 0; ///< What the features and the network cost.
    /// The methods that the scheduler would offer the selector, as for Chooser::choose().
    unsigned allowed = ~0U;
};

// Each uses one thread, and may be called from several. They name neither the specimen nor its half.

/// Its linear systems, nonlinear systems and matrix products.
std::vector<Contest> algebraContests(const Diagram& diagram, const Registry& registry, const Progress& progress);
std::vector<Contest> odeContests(const Diagram& diagram, const Registry& registry, const Progress& progress);

} // namespace understudy
