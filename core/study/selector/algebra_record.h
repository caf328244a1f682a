#pragma once

#include "core/schedule/model.h"
#include "core/schedule/simulate.h"

#include <deque>

namespace understudy {

/// All that one linear solver was given, from its first matrix on.
struct LinearRecord {
    struct Factoring {
        std::vector<double> values;
        std::vector<double> rightSides; ///< One after the other.
    };

    SparsePattern pattern;
    double usualSolves = 1;
    std::vector<Factoring> factorings;
};

/// All that one nonlinear loop was given, from the start of the run on.
struct LoopRecord {
    /// The solves from one search to the next.
    struct Leg {
        std::vector<double> slots;
        std::vector<double> inputs; ///< One set after the other.
    };

    std::vector<Leg> legs;
    int moves = 0;
};

/// The algebra of the first part of a run: for each system, enough for a few choices of its method.
struct AlgebraRecord {
    std::deque<LinearRecord> linear;
    std::vector<LoopRecord> loops;      ///< By loop of the model's system.
    std::vector<std::int64_t> products; ///< How often each of its matrices was used.
};

/// Runs a model without inputs or self-stepping blocks. A run that fails gives what came before.
AlgebraRecord recordAlgebra(const Model& model, const SimulationSettings& settings, const Progress& progress);

} // namespace understudy
