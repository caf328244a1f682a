#pragma once

#include "core/select/problem_class.h"

#include <vector>

namespace understudy {

/// Maps the values of a feature that were trained on to −1 … 1.
struct FeatureScale {
    double centre = 0;
    double halfRange = 1;

    double normalise(double feature) const;
};

/// Compares two methods. Its output is 1 / (1 + e^z), and is above ½ where the first is the faster.
struct Perceptron {
    int first = 0;
    int second = 1;
    double bias = 0;
    std::vector<double> weights;

    /// z = bias + Σ weight · input
    double sum(std::span<const double> inputs) const;
};

double sigmoid(double z);

using Inputs = std::array<double, mostFeatures>;
using Scores = std::array<double, mostMethods>;

/// Rates the methods of one class, with one perceptron for each pair of them.
struct MethodNetwork {
    ProblemClass problemClass = ProblemClass::Ode;
    int methods = 0;
    std::vector<FeatureScale> scales;
    std::vector<Perceptron> perceptrons;

    /// With all weights 0, so that it takes the first method that is allowed.
    static MethodNetwork untrained(ProblemClass problemClass);

    Inputs normalise(std::span<const double> features) const;
    /// Each allowed method's benefits over the other allowed ones, summed; a benefit lies in −1 … 1. NaN for the rest.
    Scores scores(std::span<const double> features, unsigned allowed) const;
    /// The first of those with the highest score.
    int winner(const Scores& scores) const;
};

/// The networks of all classes.
struct Selector {
    std::array<MethodNetwork, problemClasses.size()> networks;

    const MethodNetwork& of(ProblemClass problemClass) const { return networks[static_cast<int>(problemClass)]; }
    MethodNetwork& of(ProblemClass problemClass) { return networks[static_cast<int>(problemClass)]; }
};

} // namespace understudy
