#pragma once

#include "core/study/selector/timings.h"

#include <cmath>

namespace understudy::testing {

/// 400 made-up problems whose first feature runs from 0 to 1. Below `threshold` the first method is the fastest, and
/// above it the second; any others are always slow. Every other one is held out.
inline ClassTimings contestsSplitAt(ProblemClass problemClass, double threshold)
{
    constexpr int count = 400;
    const ClassInfo info = infoOf(problemClass);
    ClassTimings timings{problemClass};
    for (int k = 0; k < count; ++k) {
        Contest contest{problemClass, "specimen " + std::to_string(k), k % 2 == 1, "problem", k + 1};
        contest.features.assign(info.features.size(), 1);
        contest.features[0] = (k + 0.5) / count;
        contest.seconds.assign(info.methods.size(), 1);
        contest.seconds[0] = 1e-3 * std::exp(3 * (contest.features[0] - threshold));
        contest.seconds[1] = 1e-3;
        timings.contests.push_back(contest);
    }
    return timings;
}

} // namespace understudy::testing
