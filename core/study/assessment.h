#pragma once

#include "core/base/table.h"

namespace understudy {

/// How far one output is from the ground truth.
struct OutputError {
    std::string name;
    double rmse = 0;     ///< In the output's own unit.
    double nrmse = 0;    ///< The same over `range`.
    double maxError = 0; ///< The largest error over `range`.
    double range = 1;    ///< Positive. A relative error is (prediction − truth) / range.
};

/// One run both ways. `truth` and `prediction` have the same times, and one column for each output.
struct ComparedRun {
    Table inputs; ///< May have no columns.
    Table truth;
    Table prediction;
};

/// A surrogate against the ground truth, with all that the paper's four figures need.
struct Assessment {
    std::vector<OutputError> outputs;
    double truthSeconds = 0;
    double surrogateSeconds = 0;
    bool inEnvelope = true;
    std::string outside; ///< What left the envelope first, and when.

    /// Figure 1: the responses of the surrogate's states and units during `shown`, each of a size near 1.
    Table reservoir;
    /// Figures 2 and 3. Of several test runs it is the worst.
    ComparedRun shown;
    /// Figure 4: errors as shares of the range. After training, the largest of each test run; after comparing, the
    /// largest at each sample.
    std::vector<double> errors;
    std::string errorsAre; ///< What one of `errors` belongs to: "test runs" or "samples".

    double speedup() const { return truthSeconds / surrogateSeconds; }
};

} // namespace understudy
