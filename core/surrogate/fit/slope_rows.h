#pragma once

#include "core/surrogate/step/lanes.h"

// What every way of carrying ∂x/∂weights along a solution is made of. Lengths are whole numbers of lanes.

namespace understudy {

[[gnu::always_inline]] inline void addScaled(float* to, float factor, const float* from, int count)
{
    for (int i = 0; i < count; i += laneCount)
        store(to + i, load(to + i) + factor * load(from + i));
}

/// Sets `to` to offset + Σ factors[j]·slopes[j], over the `n` states.
template <typename Size>
[[gnu::always_inline]] inline void combineRows(Size n, const float* factors, const Weights& slopes, float offset,
                                               float* to)
{
    const float* first = slopes[0];
    const int width = slopes.columns;
    for (int p = 0; p < width; p += laneCount) {
        Lanes sum = Lanes{} + offset;
        for (int j = 0; j < n; ++j)
            sum += factors[j] * load(first + j * width + p);
        store(to + p, sum);
    }
}

/// Writes z = [x, u, 1], which follows the units among the features.
template <typename Size>
[[gnu::always_inline]] inline void putArguments(Size n, const float* x, int inputs, const float* u, float* z)
{
    for (int i = 0; i < n; ++i)
        z[i] = x[i];
    for (int j = 0; j < inputs; ++j)
        z[n + j] = u[j];
    z[n + inputs] = 1;
}

/// Adds the slopes of outer·units by the inner weights, for the lanes from `unit` on. `features` holds `width` units,
/// then z.
[[gnu::always_inline]] inline void addInnerSlopes(float* to, int unit, const Lanes& outer, const float* features,
                                                  int width, int arguments)
{
    const Lanes value = load(features + unit);
    const Lanes slope = outer * (1 - value * value);
    to += unit;
    for (int j = 0; j < arguments; ++j, to += width)
        store(to, load(to) + features[width + j] * slope);
}

} // namespace understudy
