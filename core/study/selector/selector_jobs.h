#pragma once

#include "core/study/selector/evaluation.h"

#include <filesystem>

namespace understudy {

struct SelectorOptions {
    std::vector<ProblemClass> classes{problemClasses.begin(), problemClasses.end()};
    // Stored timings serve unless one of these is given and differs from theirs.
    std::optional<std::uint64_t> seed;
    std::optional<int> every;
    int jobs = 0;
    bool reuseTimings = false;
    /// If given, training writes one file for each class there instead of the user's, and evaluating reads those.
    std::filesystem::path weightsFolder;
};

// Both store what they time in the user's library, and write nothing if they are cancelled.

/// Fits on the training half, and returns how the new weights do on the held-out one.
std::vector<Evaluation> trainSelector(const SelectorOptions& options, const Registry& registry,
                                      const Progress& progress = {});
/// How the current weights do on the held-out half.
std::vector<Evaluation> evaluateSelector(const SelectorOptions& options, const Registry& registry,
                                         const Progress& progress = {});

} // namespace understudy
