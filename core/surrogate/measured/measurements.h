#pragma once

#include "core/base/table.h"
#include "core/surrogate/step/network.h"

#include <cstdint>

namespace understudy {

/// One table's inputs and outputs, at the same times.
struct Measurement {
    Table inputs;
    Table outputs;

    const std::vector<double>& time() const { return inputs.time; }
    std::size_t rows() const { return inputs.time.size(); }
};

/// Rows [first, end).
struct RowSpan {
    std::size_t first = 0;
    std::size_t end = 0;

    bool holds(std::size_t row) const { return row >= first && row < end; }
};

/// The rows that are kept for the test: four separate twentieths of a table, none of them in its first tenth.
std::vector<RowSpan> testRows(std::size_t table, std::size_t rows);

/// Those of `rows` between which straight lines follow every column, to its noise, and are at most `longestGap` long.
std::vector<std::size_t> thinnedRows(const Measurement& measurement, RowSpan rows, const Frame& frame,
                                     double longestGap);

/// What a row is for. The folds of cross-validation are 0 to foldCount − 1.
using Part = std::int8_t;
inline constexpr Part foldCount = 4;
inline constexpr Part alwaysFitted = foldCount;
inline constexpr Part testPart = foldCount + 1;
inline constexpr Part noPart = testPart + 1;

/// Rows that a model runs through from one unknown state, in the frame's units.
struct Stretch {
    std::vector<float> gaps; ///< The time since the row before.
    Weights inputs;          ///< A row for each.
    Weights outputs;
    std::vector<Part> parts;

    int rows() const { return inputs.rows; }
};

/// As much of the measurements as a fit can afford.
struct FitData {
    Frame frame;
    std::vector<Stretch> stretches;
    float usualGap = 1;
    /// So few rows that each must serve in several ways, and that one model alone would be a matter of luck.
    bool scarce = false;
};

FitData fitDataOf(const std::vector<Measurement>& measurements);

} // namespace understudy
