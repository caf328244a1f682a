#pragma once

#include "core/select/linear_features.h"

namespace understudy {

/// The sums that a loop's equations come to when written out, counted in the unknowns.
struct TermStructure {
    double linear = 0;
    double higherOrder = 0; ///< Nonlinear in one unknown.
    double mixed = 0;       ///< Nonlinear in several.
};

/// What is known of a loop before it runs.
struct LoopShape {
    PatternShape pattern;
    TermStructure terms;
    // Operations on its tapes. A loop without a compiled Newton step has 0 for that.
    double residualWork = 0;
    double jacobianWork = 0;
    double newtonStepWork = 0;
    double rtol = 0;
};

/// How a loop has changed over its last few solves.
struct LoopMotion {
    double knownSigns = 1;   ///< The share of the unknowns that kept their signs.
    double inverseError = 0; ///< |A⁻¹·A′ − E| along one direction, for the Jacobians A before and A′ after.
    double startError = 0;   ///< How far the unknowns moved in a solve, relative to their sizes.
};

using NonlinearFeatures = std::array<double, 14>;

/// In the order of nonlinearClass(). The first eight are the paper's.
NonlinearFeatures nonlinearFeatures(const LoopShape& shape, const LoopMotion& motion);

} // namespace understudy
