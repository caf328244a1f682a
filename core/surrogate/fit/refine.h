#pragma once

#include "core/surrogate/fit/record.h"

namespace understudy {

struct RefineSettings {
    int passes = 0;
    /// The rate, in 1/T0, at which the outputs are drawn towards the truth. It keeps a poor start from running away.
    float pull = 0;
    /// Whether errors well above the usual count for more than their square, which trades the mean for the largest.
    bool peaks = false;
    double decay = 1e-9; ///< What the square of a weight costs, against the mean square error.
};

/// Trains all weights of a small network on its free-run error, by Levenberg–Marquardt with forward sensitivities.
/// The network has whole lanes of units. One that runs away on the records is returned unchanged.
Network refined(Network network, const Records& records, const RefineSettings& settings, const Progress& progress);

/// z = [x, u, 1] of the network's own run, at the samples where it is furthest from the truth: one for each record,
/// the worst first.
std::vector<std::vector<float>> worstPoints(const Network& network, const Records& records);

} // namespace understudy
