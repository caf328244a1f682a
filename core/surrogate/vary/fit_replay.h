#pragma once

#include "core/surrogate/vary/replay.h"

namespace understudy {

/// One run of a block without inputs.
struct Solution {
    ParameterPoint point;
    std::vector<Waveform> outputs;
    std::vector<double> landmarks; ///< The start, each event and the stop.
};

struct ReplayCandidate {
    std::string name; ///< That of the nearest kind among candidates().
    std::string title;
    Replay replay;
};

/// The classic CTESN of Eq. 3 to 5, the same with further features where it errs, and a linear baseline.
/// The first solution is the nominal one, x(p*, t). Throws Error if it has too much detail to keep.
std::vector<ReplayCandidate> fitReplays(const std::vector<Solution>& solutions, Random random,
                                        const Progress& progress);

/// The model's outputs, with each event where the truth has it if the two are within 1e-5 of the span.
/// A jump would otherwise count as wrong by its whole size, however nearly its time is met.
std::vector<Waveform> alignedWith(const Solution& truth, const Replay& replay);

} // namespace understudy
