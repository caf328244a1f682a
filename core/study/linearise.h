#pragma once

#include "core/study/analysis/frequency_response.h"
#include "core/study/steady_state.h"

namespace understudy {

/// How small changes of the top-level Inports reach the Outports, about one point.
struct LinearModel {
    Moment moment = Moment::Start;
    PointValues point;
    /// 0, or the time between ticks if sampled blocks lie between the ports: A and B then give the states at the next.
    double period = 0;
    Slopes slopes;
    Poles poles; ///< Its notes are those of the whole model.
    FrequencyResponse response;

    // Places in `slopes`. Each transport delay follows the ports as one more input, for what leaves it, and as one more
    // output, for what enters it.
    std::vector<int> states() const;
    std::vector<int> inputs() const;
    std::vector<int> outputs() const;
    /// A is matrix(states(), states()), B is matrix(states(), inputs()), and so on.
    std::vector<std::vector<double>> matrix(const std::vector<int>& rows, const std::vector<int>& columns) const;
    /// `at the steady state`, for a title.
    std::string where() const;
};

/// Throws Error, naming any block that has no linear model.
LinearModel linearise(const Diagram& diagram, const RunOptions& options, Moment moment, const PointOptions& where,
                      const Registry& registry, const Progress& progress = {});

} // namespace understudy
