#pragma once

#include "core/study/run.h"

namespace understudy {

struct TimeShare {
    std::string block; ///< A nested block is `outer/inner`.
    double seconds = 0;
    double share = 0;
    bool isMeasured = false;      ///< Timed by the clock, rather than worked out from its operations.
    std::vector<TimeShare> parts; ///< Of a subsystem, whose own figures include them. The largest first.
};

struct Profile {
    double seconds = 0;
    std::string method;
    std::int64_t steps = 0;
    std::int64_t events = 0;
    std::vector<TimeShare> blocks; ///< Those of the top diagram, the largest first.
};

/// Runs the diagram once, and shares the solving time among its blocks.
Profile profileDiagram(const Diagram& diagram, RunOptions options, const Registry& registry,
                       const Progress& progress = {});

} // namespace understudy
