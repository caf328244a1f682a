#include "core/select/network.h"

#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>

namespace understudy {

double FeatureScale::normalise(double feature) const
{
    // Trends carry on beyond the trained range, but one wild feature must not outvote all the others.
    constexpr double farthest = 4;
    return std::isnan(feature) ? 0 : std::clamp((feature - centre) / halfRange, -farthest, farthest);
}

double Perceptron::sum(std::span<const double> inputs) const
{
    return std::inner_product(weights.begin(), weights.end(), inputs.begin(), bias);
}

double sigmoid(double z)
{
    return 1 / (1 + std::exp(z));
}

MethodNetwork MethodNetwork::untrained(ProblemClass problemClass)
{
    const ClassInfo info = infoOf(problemClass);
    assert(info.methods.size() <= mostMethods && info.features.size() <= mostFeatures);
    MethodNetwork network{problemClass, static_cast<int>(info.methods.size())};
    network.scales.resize(info.features.size());
    for (int first = 0; first < network.methods; ++first) {
        for (int second = first + 1; second < network.methods; ++second)
            network.perceptrons.push_back({first, second, 0, std::vector<double>(info.features.size())});
    }
    return network;
}

Inputs MethodNetwork::normalise(std::span<const double> features) const
{
    assert(features.size() == scales.size());
    Inputs inputs{};
    for (std::size_t k = 0; k < scales.size(); ++k)
        inputs[k] = scales[k].normalise(features[k]);
    return inputs;
}

Scores MethodNetwork::scores(std::span<const double> features, unsigned allowed) const
{
    const Inputs inputs = normalise(features);
    Scores scores{};
    for (int method = 0; method < methods; ++method)
        scores[method] = isAllowed(method, allowed) ? 0 : NAN;
    for (const Perceptron& pair : perceptrons) {
        if (!isAllowed(pair.first, allowed) || !isAllowed(pair.second, allowed))
            continue;
        const double benefit = 2 * sigmoid(pair.sum(inputs)) - 1;
        scores[pair.first] += benefit;
        scores[pair.second] -= benefit;
    }
    return scores;
}

int MethodNetwork::winner(const Scores& scores) const
{
    int best = 0;
    for (int method = 1; method < methods; ++method) {
        if (scores[method] > scores[best] || std::isnan(scores[best]))
            best = method;
    }
    return best;
}

} // namespace understudy
