#pragma once

#include "core/study/analysis/operating_point.h"
#include "core/study/analysis/poles.h"

namespace understudy {

struct PointOptions {
    std::optional<double> time; ///< Within the run. The default is its stop.
    std::vector<NamedValue> inports;
};

/// The values at an operating point.
struct PointValues {
    double time = 0;
    std::vector<NamedValue> inputs;
    std::vector<NamedValue> states; ///< Continuous and sampled ones, by block.
    std::vector<NamedValue> outputs;
};

struct SteadyState : PointValues {
    Poles poles;
};

/// Where the diagram comes to rest with its sources held. Throws Error if none is found.
SteadyState findSteadyState(const Diagram& diagram, const RunOptions& options, const PointOptions& where,
                            const Registry& registry, const Progress& progress = {});

enum class Moment { Start, Steady, InRun };

/// Brings `point` there, and gives its values. Throws Error.
PointValues reach(OperatingPoint& point, Moment moment, std::optional<double> time, const Progress& progress);

} // namespace understudy
