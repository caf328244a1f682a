#include "core/study/selector/regression.h"

#include "core/study/selector/evaluation.h"
#include "core/surrogate/fit/random.h"

#include <Eigen/Eigenvalues>

#include <algorithm>
#include <numeric>

namespace understudy {
namespace {

using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Pulls the weights towards 0, so that they stay finite where the examples can be told apart perfectly.
constexpr double shrinkage = 1e-4;
/// The slope of the sigmoid's inverse is 4 in the middle, and has no bound towards the ends.
constexpr double steepestSlope = 5;
constexpr int steps = 200'000;
/// A method that is a third slower has a benefit of about ¼.
constexpr double sharpness = 4;

/// Coordinates in which the examples' features are uncorrelated and equally spread. Costs and sizes rise together, and
/// along their differences the regression would otherwise barely move.
struct Whitening {
    VectorXd mean;
    MatrixXd axes; ///< One column for each coordinate.

    Whitening(const MatrixXd& inputs, const VectorXd& shares) : mean(inputs * shares)
    {
        const MatrixXd centred = inputs.colwise() - mean;
        const Eigen::SelfAdjointEigenSolver<MatrixXd> spread(centred * shares.asDiagonal() * centred.transpose());
        axes = spread.eigenvectors() * (spread.eigenvalues().array() + shrinkage).rsqrt().matrix().asDiagonal();
    }
};

std::vector<FeatureScale> scalesOf(const std::vector<const Contest*>& contests)
{
    std::vector<FeatureScale> scales(contests.front()->features.size());
    for (std::size_t k = 0; k < scales.size(); ++k) {
        double low = INFINITY;
        double high = -low;
        for (const Contest* contest : contests) {
            if (const double value = contest->features[k]; std::isfinite(value)) {
                low = std::min(low, value);
                high = std::max(high, value);
            }
        }
        if (low <= high)
            scales[k] = {(low + high) / 2, low < high ? (high - low) / 2 : 1};
    }
    return scales;
}

/// What a wrong verdict on this pair would cost. It counts for little where a third method beats both, and one
/// disaster must not outweigh all other examples.
double timeAtStake(const Contest& contest, const Perceptron& pair)
{
    const auto [faster, slower] = std::minmax(contest.seconds[pair.first], contest.seconds[pair.second]);
    const double best = optimumSeconds(contest);
    return best * std::clamp(slower / faster - 1, 0.05, 5.0) * std::pow(best / faster, 2);
}

} // namespace

double normalisedBenefit(double firstSeconds, double secondSeconds)
{
    return sigmoid(sharpness * std::log(firstSeconds / secondSeconds));
}

void fitPerceptron(Perceptron& perceptron, std::span<const Example> examples, std::uint64_t seed)
{
    const Eigen::Index size = std::ssize(perceptron.weights);
    MatrixXd inputs(size, examples.size());
    VectorXd shares(examples.size());
    for (Eigen::Index k = 0; k < shares.size(); ++k) {
        inputs.col(k) = Eigen::Map<const VectorXd>(examples[k].inputs.data(), size);
        shares[k] = examples[k].weight;
    }
    shares /= shares.sum();
    const Whitening whitening(inputs, shares);
    // The last coordinate is 1, and its weight the bias.
    MatrixXd points = MatrixXd::Ones(size + 1, shares.size());
    points.topRows(size) = whitening.axes.transpose() * (inputs.colwise() - whitening.mean);
    VectorXd decay = VectorXd::Zero(size + 1);
    decay.head(size) = shrinkage * whitening.axes.colwise().squaredNorm();
    std::partial_sum(shares.begin(), shares.end(), shares.begin());

    Random random(seed);
    VectorXd weights(size + 1);
    for (double& weight : weights)
        weight = random.uniform(-0.1, 0.1);
    VectorXd mean = VectorXd::Zero(size + 1);
    double draw = random.uniform();
    for (int step = 0; step < steps; ++step) {
        // Steps of the golden ratio visit each example as often as its weight asks, far more evenly than chance.
        draw = std::fmod(draw + std::numbers::phi, 1);
        const auto k = std::lower_bound(shares.begin(), shares.end() - 1, draw) - shares.begin();
        const double damping = 0.02 / (1 + 20.0 * step / steps);
        const double output = sigmoid(weights.dot(points.col(k)));
        const double change =
            damping * (examples[k].target - output) * std::min(1 / (output * (1 - output)), steepestSlope);
        weights -= change * points.col(k) + damping * decay.cwiseProduct(weights);
        if (2 * step >= steps)
            mean += weights * (2.0 / steps);
    }
    const VectorXd fitted = whitening.axes * mean.head(size);
    perceptron.weights.assign(fitted.begin(), fitted.end());
    perceptron.bias = mean[size] - fitted.dot(whitening.mean);
}

MethodNetwork fitNetwork(ProblemClass problemClass, std::span<const Contest> contests, std::uint64_t seed,
                         const Progress& progress)
{
    std::vector<const Contest*> training;
    for (const Contest& contest : contests) {
        if (!contest.heldOut)
            training.push_back(&contest);
    }
    if (training.empty())
        throw Error("there are no " + std::string(infoOf(problemClass).name) + " problems to learn from");
    MethodNetwork network = MethodNetwork::untrained(problemClass);
    network.scales = scalesOf(training);
    for (Perceptron& pair : network.perceptrons) {
        progress.throwIfCancelled();
        std::vector<Example> examples;
        for (const Contest* contest : training) {
            if (!isAllowed(pair.first, contest->allowed) || !isAllowed(pair.second, contest->allowed))
                continue;
            const Inputs inputs = network.normalise(contest->features);
            examples.push_back({{inputs.begin(), inputs.begin() + std::ssize(network.scales)},
                                normalisedBenefit(contest->seconds[pair.first], contest->seconds[pair.second]),
                                timeAtStake(*contest, pair)});
        }
        if (!examples.empty())
            fitPerceptron(pair, examples, seed);
    }
    return network;
}

} // namespace understudy
