#pragma once

#include "core/study/selector/contest.h"

#include <optional>

namespace understudy {

class Library;

/// Which specimens are timed.
struct Sampling {
    std::uint64_t seed = 1;
    int every = 1; ///< One in so many.
    bool heldOutOnly = false;
};

/// The problems of one class that arose in the specimens.
struct ClassTimings {
    ProblemClass problemClass = ProblemClass::Ode;
    Sampling sampling;
    std::vector<Contest> contests;
};

/// Gives one entry for each of `classes`. A specimen that fails is left out, with a warning.
std::vector<ClassTimings> timeSpecimens(const std::vector<ProblemClass>& classes, const Sampling& sampling, int jobs,
                                        const Registry& registry, const Progress& progress);

/// One random linear system of rank 100 and density 25 %.
struct DiagonalTiming {
    double strength = 0; ///< q_min: the least ratio of a diagonal element to the rest of its row.
    double gaussSeconds = 0;
    double gaussSeidelSeconds = 0; ///< Until it converged or gave up.
    bool converged = false;
};

std::vector<DiagonalTiming> timeDiagonals(const Sampling& sampling, const Progress& progress);

/// Replaces what was stored for these classes, and the diagonals unless there are none: all of it, or nothing.
void storeTimings(Library& library, std::span<const ClassTimings> timings, std::span<const DiagonalTiming> diagonals);
/// Nothing if none are stored, or only some that are damaged or of other features or methods than the program's.
std::optional<ClassTimings> storedTimings(Library& library, ProblemClass problemClass);
std::vector<DiagonalTiming> storedDiagonals(Library& library);

} // namespace understudy
