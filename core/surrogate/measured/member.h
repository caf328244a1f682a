#pragma once

#include "core/base/progress.h"
#include "core/surrogate/fit/random.h"
#include "core/surrogate/measured/row_pass.h"

namespace understudy {

/// What cross-validation chooses.
struct Design {
    int hiddenStates = 1; ///< Beside one for each output.
    int units = 8;        ///< None makes it linear.
    bool direct = false;  ///< Whether the inputs reach the outputs without a lag.
    /// How hard the weights are held to a linear model: the number of rows that count as one independent measurement.
    double caution = 30;
    bool operator==(const Design&) const = default;
};

/// One model of an ensemble, fitted to its free-run error.
class Member {
public:
    /// Fits a linear model, and then units on top of it, to all rows but those of `hiddenFold` and the test.
    Member(const FitData& data, const Design& design, Part hiddenFold, Random random, const Progress& progress);

    /// Goes on with the fit, now without hiding a fold.
    void improve(const FitData& data, bool testIsHidden, int passes, const Progress& progress);

    const RowModel& model() const { return m_model; }
    /// On the rows that it was fitted to. Infinite if it runs away.
    double meanSquare() const { return m_meanSquare; }

private:
    void drawLinear(const FitData& data, Random& random);
    void normaliseStates(const FitData& data);
    void addUnits(const FitData& data, Random& random);
    void listUnknowns();
    void descend(const FitData& data, float pull, int passes, const Progress& progress);

    Design m_design;
    RowPass m_pass;
    RowModel m_model;
    std::vector<Unknown> m_unknowns;
    double m_meanSquare = INFINITY;
};

/// Infinite if there are none.
double meanSquareOf(const std::vector<float>& errors);

} // namespace understudy
