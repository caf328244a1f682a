#pragma once

#include "core/select/network.h"
#include "core/study/selector/contest.h"

namespace understudy {

/// What one perceptron should put out for some normalised features, and how much that matters.
struct Example {
    std::vector<double> inputs;
    double target = 0.5;
    double weight = 1;
};

/// The normalised difference of two run times: ½ for a tie, and towards 1 as the first becomes the shorter.
double normalisedBenefit(double firstSeconds, double secondSeconds);

/// Fits the bias and weights by damped regression, one example at a time. The result depends on the arguments alone.
void fitPerceptron(Perceptron& perceptron, std::span<const Example> examples, std::uint64_t seed);

/// Fits each perceptron alone, on those of the contests that are not held out. Throws Error if there are none.
MethodNetwork fitNetwork(ProblemClass problemClass, std::span<const Contest> contests, std::uint64_t seed,
                         const Progress& progress = {});

} // namespace understudy
