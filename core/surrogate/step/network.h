#pragma once

#include "core/surrogate/vary/polynomial.h"

#include <cstddef>
#include <span>
#include <vector>

namespace understudy {

/// Maps a signal's usual range onto ±1.
struct Scale {
    double centre = 0;
    double half = 1;

    template <typename T>
    T toUnit(T value) const
    {
        return (value - centre) * (1 / half);
    }
    template <typename T>
    T fromUnit(T value) const
    {
        return value * half + centre;
    }
    bool operator==(const Scale&) const = default;
};

/// What every model of one block shares.
struct Frame {
    std::vector<Scale> inputs;
    std::vector<Scale> outputs;
    double timeScale = 1; ///< T0, in seconds.
    /// If positive, a run starts in the state that its first inputs lead to when held for so many T0.
    double rest = 0;
    bool operator==(const Frame&) const = default;
};

/// Row by row.
struct Weights {
    int rows = 0;
    int columns = 0;
    std::vector<float> values;

    Weights() = default;
    Weights(int rowCount, int columnCount)
        : rows(rowCount), columns(columnCount), values(static_cast<std::size_t>(rowCount) * columnCount)
    {
    }
    float* operator[](int row) { return values.data() + static_cast<std::ptrdiff_t>(row) * columns; }
    const float* operator[](int row) const { return values.data() + static_cast<std::ptrdiff_t>(row) * columns; }
    bool operator==(const Weights&) const = default;
};

/// The one form of every candidate. In the units of its frame, with z = [x, u, 1] and φ = [tanh(innerᵀ·z), z]:
///
///     x′ = rate·φ,    y = readout·φ.
///
/// Without a read-out, the outputs are the first states.
struct Network {
    enum class Stepping {
        Implicit, ///< For few states with any dynamics.
        Leaky,    ///< For many states, each of which decays by itself faster than the others drive it.
    };
    static constexpr int mostImplicitStates = 48;
    static constexpr int mostInputs = 64;

    Frame frame;
    Stepping stepping = Stepping::Implicit;
    float tolerance = 1e-3F; ///< The error of a step, in the frame's units, in which a signal's range is 2.
    Weights inner;
    Weights rate;
    Weights readout;
    std::vector<float> initial; ///< x at the start, or before the rest.
    /// If it has factors, `readout` is this function of so many inputs from `firstParameter` on, which stay constant.
    Polynomial interpolated;
    int firstParameter = 0;
    int parameters = 0;

    Network() = default;
    /// With all weights zero, and no read-out.
    Network(const Frame& shared, int stateCount, int unitCount)
        : frame(shared), inner(stateCount + inputs() + 1, unitCount), rate(stateCount, unitCount + inner.rows),
          initial(stateCount)
    {
    }

    int states() const { return rate.rows; }
    int units() const { return inner.columns; }
    int inputs() const { return static_cast<int>(frame.inputs.size()); }
    int outputs() const { return static_cast<int>(frame.outputs.size()); }
    int arguments() const { return inner.rows; }
    int features() const { return rate.columns; }
    bool hasReadout() const { return readout.rows > 0; }
    bool operator==(const Network&) const = default;
};

/// The network with the read-out for one point, in place of an interpolated one.
inline Network atPoint(Network network, std::span<const double> point)
{
    if (!network.interpolated.factors.empty()) {
        const std::vector<double> weights = network.interpolated.at(point);
        network.readout.values.assign(weights.begin(), weights.end());
        network.interpolated = {};
    }
    return network;
}

/// Where softStep() reaches 1.
inline constexpr float softStepLimit = 4.97F;

/// The units' tanh: its [7/6] Padé approximant, which is within 1e-4 of it. `x` is within ±softStepLimit.
template <typename T>
[[gnu::always_inline]] inline T softStep(const T& x)
{
    const T s = x * x;
    const T q = s * s;
    return x * ((135135.F + 17325.F * s) + q * (378.F + s)) / ((135135.F + 62370.F * s) + q * (3150.F + 28.F * s));
}

/// row·values, without the terms whose weight is zero, so that an expression depends only on what matters.
template <typename T>
T weighted(const float* row, const std::vector<T>& values, int stride = 1)
{
    T sum = 0.0;
    for (std::size_t j = 0; j < values.size(); ++j) {
        if (const double weight = row[j * stride]; weight != 0)
            sum = sum + weight * values[j];
    }
    return sum;
}

/// φ for numbers or expressions. The integrators hold the same equations in vector form.
template <typename T, typename Clamp>
std::vector<T> featuresOf(const Network& network, std::vector<T> z, const std::vector<T>& u, Clamp clamp)
{
    z.insert(z.end(), u.begin(), u.end());
    z.push_back(1.0);
    std::vector<T> features;
    for (int h = 0; h < network.units(); ++h) {
        const T drive = weighted(network.inner[0] + h, z, network.units());
        features.push_back(softStep<T>(clamp(drive, double{-softStepLimit}, double{softStepLimit})));
    }
    features.insert(features.end(), z.begin(), z.end());
    return features;
}

} // namespace understudy
