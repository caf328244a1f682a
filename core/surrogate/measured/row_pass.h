#pragma once

#include "core/surrogate/measured/measurements.h"

namespace understudy {

class LeastSquares;

/// A small network with a read-out, and its state at the first row of each stretch.
struct RowModel {
    Network network;
    Weights starts;
};

/// One number of a RowModel that a fit may change.
struct Unknown {
    enum class In { Inner, Rate, Readout, Starts };
    In in = In::Inner;
    int row = 0;
    int column = 0;
    float usual = 0;  ///< What it is taken to be before the data speak.
    float spread = 1; ///< How far from that it may well be.

    float& of(RowModel& model) const;
};

/// One run of a model through all stretches.
struct RowPass {
    /// The rows of this fold are left out, and those of the test if `testIsHidden`.
    Part hiddenFold = noPart;
    bool testIsHidden = true;
    /// The rate at which the first states are drawn to the measured outputs. At 0 the run is free.
    float pull = 0;

    // What to note on the way, if anything.
    std::vector<float>* hiddenErrors = nullptr; ///< On the rows of `hiddenFold`.
    std::vector<float>* states = nullptr;       ///< At each row.
    /// Gets a row for each error: the prediction's slopes by the `unknowns`, each in its spread.
    LeastSquares* slopes = nullptr;
    std::span<const Unknown> unknowns;

    /// Measured minus predicted, on the rows that are not left out. Empty if the model runs away or is too stiff.
    std::vector<float> errors(const RowModel& model, const FitData& data) const;
};

} // namespace understudy
