#pragma once

#include "core/base/table.h"
#include "core/study/analysis/poles.h"

namespace understudy {

/// What the outputs do for each input. A channel is one pair of them; they are ordered by output, then by input.
struct FrequencyResponse {
    std::vector<std::string> channels; ///< `output/input`.
    std::vector<double> dcGains;       ///< Infinite through an integrator.
    /// Against the frequency in Hz: each channel's gain in dB, then its unwrapped phase in degrees. Both are NaN
    /// where nothing passes.
    Table bode;
};

/// `slopes` hold no samplers. Delays are exact.
FrequencyResponse frequencyResponse(const Slopes& slopes, const std::vector<Pole>& poles, const Progress& progress);

} // namespace understudy
