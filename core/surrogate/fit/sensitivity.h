#pragma once

#include "core/surrogate/step/dense_network.h"

namespace understudy {

/// A network's weights and initial state as one vector, in which each row of weights takes whole lanes.
std::vector<double> flattened(const Network& network);
Network withWeights(Network network, std::span<const double> weights);

/// Follows ∂x/∂weights along a solution, in the order of flattened(). The network has whole lanes of units.
class Sensitivity {
public:
    /// A point of the solution.
    struct Point {
        float x[Network::mostImplicitStates];
        float u[2 * Network::mostInputs];
    };

    /// `network` outlives this object. The solution's outputs are drawn towards a given signal at the rate `pull`.
    Sensitivity(const Network& network, float pull);

    /// Begins where the solution starts.
    void start(const Point& first);
    /// Crosses a stretch of length `h` (in T0), given the solution after a third of it and at its end.
    void advance(float h, const Point& third, const Point& end);
    /// Adds weight·∂y[output]/∂weights at the current point to `row`.
    void addOutputSlopes(int output, const Point& point, float weight, float* row);

private:
    void setFeatures(const Point& point, float* features) const;
    void addPartials(const Weights& rows, int offset, const float* factors, const float* features, float* to) const;
    template <typename Size>
    void advanceSized(Size n, float h, const Point& third, const Point& end);
    void advanceAnySize(float h, const Point& third, const Point& end);

    const Network& m_network;
    DenseNetwork m_dense;
    float m_pull;
    int m_featureWidth;
    int m_rateOffset;
    int m_readoutOffset;
    int m_initialOffset;
    Weights m_features; ///< φ at the two points of a stretch.
    Weights m_slopes;   ///< A row for each state.
    Weights m_nextSlopes;
    std::vector<float> m_stageMatrix;
};

} // namespace understudy
