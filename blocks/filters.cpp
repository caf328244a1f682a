#include "blocks/common_params.h"
#include "blocks/library.h"
#include "blocks/linear_system.h"

#include <algorithm>
#include <numbers>

namespace understudy {
namespace {

void derivative(BlockBuilder& b)
{
    const Expr u = b.input("u");
    b.output("y", filteredRate(b, u, u));
}

/// A polynomial as `scale` times quadratic factors, and a linear one last if its degree is odd. Each factor's lowest
/// term is ±1, so that the signals between the sections of a filter keep their size.
struct Factored {
    std::vector<std::vector<double>> factors;
    double scale = 1;
    std::size_t degree = 0;

    void add(std::vector<double> factor)
    {
        const double lowest = std::abs(*std::find_if(factor.rbegin(), factor.rend(), [](double c) { return c != 0; }));
        for (double& coefficient : factor)
            coefficient /= lowest;
        scale *= lowest;
        degree += factor.size() - 1;
        factors.push_back(std::move(factor));
    }
};

Factored fromRoots(const BlockParams& params, const std::string& name)
{
    Factored polynomial;
    std::vector<double> real;
    const Value& given = params.value(name);
    for (const Value& root : given.list() != nullptr ? *given.list() : Value::List(1, given)) {
        if (root.list() == nullptr) {
            real.push_back(params.scope().number(root));
        } else if (root.list()->size() == 2) {
            const double re = params.scope().number(root.list()->front());
            const double im = params.scope().number(root.list()->back());
            polynomial.add({1, -2 * re, re * re + im * im});
        } else {
            throw Error(name + ": each entry must be a number, or [re, im] for a complex pair");
        }
    }
    for (std::size_t k = 0; k + 1 < real.size(); k += 2)
        polynomial.add({1, -real[k] - real[k + 1], real[k] * real[k + 1]});
    if (real.size() % 2 == 1)
        polynomial.add({1, -real.back()});
    return polynomial;
}

void zeroPole(BlockBuilder& b)
{
    Factored num = fromRoots(b, "zeros");
    const Factored den = fromRoots(b, "poles");
    b.require(num.degree <= den.degree, "there are more zeros than poles, so the output would depend on the future");
    num.factors.resize(den.factors.size(), {1});
    Expr y = b.param("gain") * (num.scale / den.scale) * b.input("u");
    for (std::size_t k = 0; k < den.factors.size(); ++k)
        y = filtered(b, {num.factors[k], den.factors[k]}, y);
    b.output("y", y);
}

void secondOrder(BlockBuilder& b)
{
    const Expr wn = b.param("wn");
    b.require(wn > 0, "wn must be greater than 0");
    const Variable y = b.state(b.param("x0"));
    const Variable rate = b.state(b.param("v0") / wn); // Over wn, it is about as large as y.
    b.derivative(y, wn * rate.value);
    b.derivative(rate, wn * (b.param("gain") * b.input("u") - y.value - 2 * b.param("zeta") * rate.value));
    b.output("y", y.value);
}

void butterworth(BlockBuilder& b)
{
    using std::numbers::pi;
    const int order = b.integer("order", 1, 32);
    const double w = 2 * pi * frozen(b.param("cutoff"));
    b.require(w > 0, "cutoff must be greater than 0");
    const bool isLow = b.text("pass") == "low";
    Expr y = b.input("u");
    if (order % 2 == 1)
        y = filtered(b, {isLow ? std::vector{w} : std::vector{1.0, 0.0}, {1, w}}, y);
    for (int k = order / 2; k > 0; --k) {
        const double damping = std::sin(pi * (2 * k - 1) / (2 * order));
        y = filtered(b, {isLow ? std::vector{w * w} : std::vector{1.0, 0.0, 0.0}, {1, 2 * damping * w, w * w}}, y);
    }
    b.output("y", y);
}

} // namespace

std::vector<BlockType> filterBlocks()
{
    return {
        {.name = "Derivative",
         .summary = "The slope of u through a first-order filter: n·s/(s + n). It starts at 0, whatever u is.",
         .symbol = "du/dt",
         .params = {{"n", 100, "Corner of the filter", ParamKind::Number, "rad/s"}},
         .equations = derivative},
        {.name = "ZeroPole",
         .summary = "gain·Π(s − zero)/Π(s − pole), starting at rest.",
         .symbol = "zpk",
         .params = {{"zeros", Value::List{}, "Each a number, or [re, im] for the pair re ± j·im", ParamKind::Numbers,
                     "rad/s"},
                    {"poles", Value::List{-1}, "The same for the poles", ParamKind::Numbers, "rad/s"},
                    {"gain", 1, "The factor in front"}},
         .equations = zeroPole},
        {.name = "SecondOrder",
         .summary = "y″ + 2·zeta·wn·y′ + wn²·y = gain·wn²·u.",
         .params = {{"wn", 1, "Natural frequency", ParamKind::Number, "rad/s"},
                    {"zeta", 0.5, "Damping ratio"},
                    {"gain", 1, "Gain at rest"},
                    {"x0", 0, "y at the start"},
                    {"v0", 0, "y′ at the start"}},
         .equations = secondOrder},
        {.name = "Butterworth",
         .summary = "A low-pass or high-pass filter with the flattest pass band, starting at rest.",
         .params = {{"order", 2, "Number of poles", ParamKind::Integer},
                    {"cutoff", 1, "Where the gain is 1/√2", ParamKind::Number, "Hz"},
                    choiceParam("pass", "Which frequencies it lets through", {"low", "high"})},
         .equations = butterworth},
    };
}

} // namespace understudy
