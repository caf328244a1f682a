#pragma once

#include "core/surrogate/step/lanes.h"

namespace understudy {

/// A small network's equations in vector form. `n` is always its number of states; see withSize().
class DenseNetwork {
public:
    /// `network` outlives this object.
    explicit DenseNetwork(const Network& network)
        : m_network(network), m_width(wholeLanes(network.units())), m_inputs(network.inputs()),
          m_inner(paddedColumns(network.inner, 0, network.units())),
          m_outer(paddedColumns(network.rate, 0, network.units())),
          m_readout(paddedColumns(network.readout, 0, network.units()))
    {
    }

    /// The number of units, rounded up to whole lanes.
    int width() const { return m_width; }

    template <typename Size>
    void activate(Size n, const float* x, const float* u, float* __restrict units) const
    {
        for (int h = 0; h < m_width; h += laneCount) {
            Lanes drive = load(m_inner[n + m_inputs] + h);
            for (int j = 0; j < m_inputs; ++j)
                drive += u[j] * load(m_inner[n + j] + h);
            for (int j = 0; j < n; ++j)
                drive += x[j] * load(m_inner[j] + h);
            store(units + h, activation(drive));
        }
    }

    template <typename Size>
    void rates(Size n, const float* x, const float* u, const float* units, float* __restrict f) const
    {
        for (int i = 0; i < n; ++i)
            f[i] = linearPart(n, m_network.rate[i], x, u) + dot(m_outer[i], units, m_width);
    }

    template <typename Size>
    void outputs(Size n, const float* x, const float* u, const float* units, float* y) const
    {
        for (int o = 0; o < m_readout.rows; ++o)
            y[o] = linearPart(n, m_network.readout[o], x, u) + dot(m_readout[o], units, m_width);
    }

    /// ∂x′[i]/∂z[j].
    float rateSlope(int i, int j, const float* units) const { return slope(m_network.rate[i], m_outer[i], j, units); }
    /// ∂y[o]/∂z[j].
    float outputSlope(int o, int j, const float* units) const
    {
        return slope(m_network.readout[o], m_readout[o], j, units);
    }

private:
    template <typename Size>
    float linearPart(Size n, const float* row, const float* x, const float* u) const
    {
        row += m_network.units();
        float sum = row[n + m_inputs];
        for (int j = 0; j < m_inputs; ++j)
            sum += row[n + j] * u[j];
        for (int j = 0; j < n; ++j)
            sum += row[j] * x[j];
        return sum;
    }

    float slope(const float* row, const float* paddedRow, int j, const float* units) const
    {
        Lanes sum{};
        for (int h = 0; h < m_width; h += laneCount) {
            const Lanes a = load(units + h);
            sum += (1 - a * a) * (load(paddedRow + h) * load(m_inner[j] + h));
        }
        return sumOf(sum) + row[m_network.units() + j];
    }

    const Network& m_network;
    int m_width;
    int m_inputs;
    Weights m_inner;
    Weights m_outer;
    Weights m_readout;
};

} // namespace understudy
