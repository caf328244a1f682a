#pragma once

#include "core/surrogate/fit/excitation.h"

namespace understudy {

/// How many runs like those seen, and how many of each widened family.
struct Quota {
    int like = 0;
    int eachWidened = 0;
};

/// How much of the real block a training can afford. It follows from the block's effort, never from a clock.
struct TruthPlan {
    Quota tests{31, 0};
    Quota validation{10, 3};
    Quota half{50, 8}; ///< For the model, and as much again for its twin.
    /// More runs for each half, drawn where a first fit is least sure, if that is not accurate enough.
    int further = 12;
    Family widest = Family::Beyond;
    /// If positive, every run is a stream of so many words.
    int words = 0;
    bool costly = false; ///< Whether the amounts are cut down.
};

/// `effort` is that of the run which `excitation` has seen, and `span` its length.
TruthPlan planTruth(const Excitation& excitation, double effort, double span);

} // namespace understudy
