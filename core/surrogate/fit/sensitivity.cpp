#include "core/surrogate/fit/sensitivity.h"

#include "core/surrogate/fit/slope_rows.h"

namespace understudy {
namespace {

/// Calls `visit(row, length)` in the order of flattened().
template <typename AnyNetwork, typename Visit>
void visitRows(AnyNetwork& network, Visit visit)
{
    for (auto* weights : {&network.inner, &network.rate, &network.readout}) {
        for (int i = 0; i < weights->rows; ++i)
            visit((*weights)[i], weights->columns);
    }
    visit(network.initial.data(), network.states());
}

} // namespace

std::vector<double> flattened(const Network& network)
{
    std::vector<double> weights;
    visitRows(network, [&](const float* row, int length) {
        weights.insert(weights.end(), row, row + length);
        weights.resize(weights.size() + wholeLanes(length) - length);
    });
    return weights;
}

Network withWeights(Network network, std::span<const double> weights)
{
    const double* next = weights.data();
    visitRows(network, [&](float* row, int length) {
        std::transform(next, next + length, row, [](double weight) { return static_cast<float>(weight); });
        next += wholeLanes(length);
    });
    return network;
}

Sensitivity::Sensitivity(const Network& network, float pull)
    : m_network(network), m_dense(network), m_pull(pull), m_featureWidth(wholeLanes(network.features())),
      m_rateOffset(network.arguments() * network.units()),
      m_readoutOffset(m_rateOffset + network.states() * m_featureWidth),
      m_initialOffset(m_readoutOffset + network.readout.rows * m_featureWidth), m_features(2, m_featureWidth),
      m_slopes(network.states(), m_initialOffset + wholeLanes(network.states())), m_nextSlopes(m_slopes),
      m_stageMatrix(static_cast<std::size_t>(2 * network.states()) * rowStride(2 * network.states()))
{
}

void Sensitivity::setFeatures(const Point& point, float* features) const
{
    m_dense.activate(m_network.states(), point.x, point.u, features);
    putArguments(m_network.states(), point.x, m_network.inputs(), point.u, features + m_network.units());
}

/// Adds ∂(Σ factors[i]·rows[i]·φ)/∂weights at a fixed state. `offset` is where `rows` are among the weights.
void Sensitivity::addPartials(const Weights& rows, int offset, const float* factors, const float* features,
                              float* to) const
{
    const int units = m_network.units();
    const int arguments = m_network.arguments();
    for (int h = 0; h < units; h += laneCount) {
        Lanes back{};
        for (int i = 0; i < rows.rows; ++i)
            back += factors[i] * load(rows[i] + h);
        addInnerSlopes(to, h, back, features, units, arguments);
    }
    to += offset;
    for (int i = 0; i < rows.rows; ++i, to += m_featureWidth)
        addScaled(to, factors[i], features, m_featureWidth);
}

/// One step of the two-stage Radau IIA method on the linear equation S′ = J·S + ∂f/∂weights.
template <typename Size>
void Sensitivity::advanceSized(Size n, float h, const Point& third, const Point& end)
{
    constexpr float radau[2][2] = {{5 / 12.F, -1 / 12.F}, {3 / 4.F, 1 / 4.F}};
    setFeatures(third, m_features[0]);
    setFeatures(end, m_features[1]);
    const int stride = rowStride(2 * n);
    float* __restrict matrix = m_stageMatrix.data();
    for (int s = 0; s < 2; ++s) {
        for (int i = 0; i < n; ++i) {
            for (int j = 0; j < n; ++j) {
                const float pull = i == j && i < m_network.outputs() ? m_pull : 0;
                const float slope = h * (m_dense.rateSlope(i, j, m_features[s]) - pull);
                for (int r = 0; r < 2; ++r)
                    matrix[(r * n + i) * stride + s * n + j] = (r == s && i == j ? 1.F : 0.F) - radau[r][s] * slope;
            }
        }
    }
    invert(matrix, 2 * n, stride);
    for (int i = 0; i < n; ++i) {
        const float* row = matrix + (n + i) * stride;
        float factors[Network::mostImplicitStates];
        for (int j = 0; j < n; ++j)
            factors[j] = row[j] + row[n + j];
        float* next = m_nextSlopes[i];
        combineRows(n, factors, m_slopes, 0, next);
        for (int s = 0; s < 2; ++s) {
            for (int j = 0; j < n; ++j)
                factors[j] = h * (radau[0][s] * row[j] + radau[1][s] * row[n + j]);
            addPartials(m_network.rate, m_rateOffset, factors, m_features[s], next);
        }
    }
    m_slopes.values.swap(m_nextSlopes.values);
}

UNDERSTUDY_VECTORISED void Sensitivity::advanceAnySize(float h, const Point& third, const Point& end)
{
    withSize(m_network.states(), [&](auto n) { advanceSized(n, h, third, end); });
}

void Sensitivity::advance(float h, const Point& third, const Point& end)
{
    advanceAnySize(h, third, end);
}

void Sensitivity::start(const Point& first)
{
    std::ranges::fill(m_slopes.values, 0.F);
    for (int i = 0; i < m_network.states(); ++i)
        m_slopes[i][m_initialOffset + i] = 1;
    // The solution spends nearly all of its rest at the point where it ends.
    for (int part = 0; part < 3 && m_network.frame.rest > 0; ++part)
        advance(static_cast<float>(m_network.frame.rest / 3), first, first);
}

void Sensitivity::addOutputSlopes(int output, const Point& point, float weight, float* row)
{
    if (!m_network.hasReadout()) {
        addScaled(row, weight, m_slopes[output], m_slopes.columns);
        return;
    }
    setFeatures(point, m_features[0]);
    for (int j = 0; j < m_network.states(); ++j)
        addScaled(row, weight * m_dense.outputSlope(output, j, m_features[0]), m_slopes[j], m_slopes.columns);
    float factors[Network::mostImplicitStates] = {};
    factors[output] = weight;
    addPartials(m_network.readout, m_readoutOffset, factors, m_features[0], row);
}

} // namespace understudy
