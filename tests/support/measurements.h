#pragma once

#include "core/base/table.h"
#include "core/surrogate/fit/random.h"

#include <array>
#include <functional>

namespace understudy::testing {

using Pair = std::array<double, 2>;

/// A system with two states, of which measurements are made up.
struct Plant {
    std::function<Pair(const Pair& x, const Pair& u)> rates;
    std::function<Pair(const Pair& x, const Pair& u)> outputs;
    Pair start{};
};

/// A heater with a square law, behind a sensor that lags. Its second output is the heater's own temperature.
inline Plant heater(Pair start = {0.9, 0.1})
{
    return {[](const Pair& x, const Pair& u) {
                return Pair{(u[0] * u[0] - x[0]) / 2, (x[0] - x[1]) / 4};
            },
            [](const Pair& x, const Pair&) {
                return Pair{x[1], x[0]};
            },
            start};
}

struct Recording {
    std::size_t rows = 400;
    double gap = 0.5;
    double unevenness = 0; ///< The share by which gaps vary.
    double hold = 6;       ///< The mean time from one jump of the inputs to the next.
    double noise = 0;
    std::uint64_t seed = 1;
};

/// Columns `u`, `v`, `y` and `z`, with the inputs jumping between levels from 0 to 1.
inline Table measure(const Plant& plant, const Recording& recording)
{
    Random random(recording.seed);
    Table table{{}, {{"u"}, {"v"}, {"y"}, {"z"}}};
    Pair x = plant.start;
    Pair u{0.5, 0.5};
    double time = 0;
    const auto note = [&] {
        const Pair y = plant.outputs(x, u);
        table.time.push_back(time);
        for (std::size_t k = 0; k < 2; ++k) {
            table.columns[k].values.push_back(u[k]);
            table.columns[2 + k].values.push_back(y[k] + recording.noise * random.normal());
        }
    };
    for (note(); table.time.size() < recording.rows;) {
        const double gap = recording.gap * (1 + recording.unevenness * random.uniform(-1, 1));
        const int steps = static_cast<int>(std::ceil(gap / 0.005));
        const double h = gap / steps;
        for (int step = 0; step < steps; ++step) {
            const Pair first = plant.rates(x, u);
            const Pair middle = plant.rates({x[0] + h / 2 * first[0], x[1] + h / 2 * first[1]}, u);
            x = {x[0] + h * middle[0], x[1] + h * middle[1]};
        }
        time += gap;
        note();
        if (random.chance(gap / recording.hold)) {
            u = {random.uniform(), random.uniform()};
            note();
        }
    }
    return table;
}

} // namespace understudy::testing
