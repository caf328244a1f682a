#pragma once

#include <span>
#include <vector>

namespace understudy {

/// Values of the varied parameters, each scaled to ±1.
using ParameterPoint = std::vector<double>;

/// Many numbers, each a polynomial in the parameters: the interpolator ψ of Algorithm 1.
struct Polynomial {
    static constexpr int highestDegree = 14;
    static constexpr std::size_t mostTerms = 500;

    int degree = 0;
    /// For each product of Legendre polynomials, in the order of their total degree, a factor for each number.
    std::vector<double> factors;

    std::vector<double> at(std::span<const double> point) const;
    /// How many numbers it gives.
    std::size_t size(std::size_t parameters) const;
    bool operator==(const Polynomial&) const = default;
};

/// Least squares through `values` at `points`, of the degree that best predicts each point from all the others.
Polynomial fitPolynomial(const std::vector<ParameterPoint>& points, const std::vector<std::vector<double>>& values,
                         int highestDegree = Polynomial::highestDegree);

double dot(std::span<const double> a, std::span<const double> b);
/// sum += factor·term.
void addScaled(std::span<double> sum, double factor, std::span<const double> term);

} // namespace understudy
