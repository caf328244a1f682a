#include "core/study/selector/specimens/draft.h"

namespace understudy::specimens {
namespace {

/// Reversible reactions A + B ⇌ C, from slow to very fast, in a stirred tank with a feed.
void kinetics(Draft& d)
{
    const int species = d.size(3, 60);
    const double fastest = d.logUniform(10, 1e8);
    std::vector<std::string> rates(species);
    for (int i = 0; i < species; ++i)
        rates[i] = formula({"0.2*(", i < 2 ? "u" : "0.1", "-", numbered("c", i), ")"});
    for (int product = 2; product < species; ++product) {
        const int a = d.pick(product);
        const int b = d.pick(product);
        const std::string rate =
            formula({product == 2 ? fastest : d.logUniform(0.1, fastest), "*(", numbered("c", a), "*", numbered("c", b),
                     "-", d.logUniform(0.03, 3), "*", numbered("c", product), ")"});
        rates[a] += "-" + rate;
        rates[b] += "-" + rate;
        rates[product] += "+" + rate;
    }
    States states;
    for (int i = 0; i < species; ++i)
        states.add(numbered("c", i), d.uniform(0.05, 0.5), rates[i]);
    d.observe(d.add("Equations", states.params(numbered("c", species - 1), true), {d.anyWave(0.1, 2, 20)}));
    d.runFor(24000.0 / species);
}

/// The Belousov–Zhabotinsky reaction in Tyson's scaling: a relaxation oscillator, from mild to very stiff.
void oregonator(Draft& d)
{
    const double slow = d.logUniform(3e-3, 0.1);
    const double fast = slow * d.logUniform(1e-3, 1);
    const double q = d.logUniform(5e-4, 1e-2);
    States states;
    states.add("a", 0.1, formula({"(", q, "*b-a*b+a*(1-a))/", slow}));
    states.add("b", 1, formula({"(-", q, "*b-a*b+", d.uniform(0.9, 1.4), "*c)/", fast}));
    states.add("c", 0.1, "a-c");
    d.observe(d.add("Equations", states.params("c", false)));
    d.runFor(300);
}

/// The Brusselator in a ring of cells, between which both species diffuse.
void reactionRing(Draft& d)
{
    const int cells = d.size(1, 200);
    const double diffusion = d.logUniform(0.05, 2000);
    const double feed = d.uniform(2.3, 5);
    States states;
    for (int i = 0; i < cells; ++i) {
        const auto spread = [&](const std::string& species) {
            return formula({"+", diffusion, "*(", numbered(species, (i + 1) % cells), "+",
                            numbered(species, (i + cells - 1) % cells), "-2*", numbered(species, i), ")"});
        };
        const std::string a = numbered("a", i);
        const std::string turnover = formula({"(", a, "^2*", numbered("b", i), "-", feed, "*", a, ")"});
        states.add(a, d.uniform(0.5, 2), formula({"1-", a, "+", turnover, spread("a")}));
        states.add(numbered("b", i), 3, formula({"-", turnover, spread("b")}));
    }
    d.observe(d.add("Equations", states.params("a0", false)));
    d.runFor(4500 / std::pow(cells, 0.9));
}

/// A substance spreads among compartments, is dosed into them, and is cleared by an enzyme that saturates.
void compartments(Draft& d)
{
    const int count = d.size(60, 300);
    const double fastest = d.logUniform(1, 100);
    Matrix exchange = d.scattered(count, count, d.anyDensity(count));
    for (int from = 0; from < count; ++from) {
        const double pace = d.logUniform(0.3, fastest) / std::sqrt(count);
        double leaving = 0;
        for (int to = 0; to < count; ++to)
            leaving += exchange[to][from] = pace * std::abs(exchange[to][from]);
        exchange[from][from] -= leaving + 0.1;
    }
    const Signal amounts = d.add("Integrator", {{"x0", valueOf(std::vector<double>(count, 1))}});
    const Signal moved = d.add("MatrixGain", {{"k", valueOf(exchange)}}, {amounts});
    const Signal cleared = d.add("Function", {{"expression", "u/(1+u)"}}, {amounts});
    d.feed(amounts, "u", d.sum("++-", {moved, d.anyWave(0.1, 1.5, 5), cleared}));
    d.observe(d.add("Selector", {}, {amounts}));
    d.runFor(28000 / std::pow(count, 1.3));
}

} // namespace

std::vector<Recipe> chemicalRecipes()
{
    return {kinetics, oregonator, reactionRing, compartments};
}

} // namespace understudy::specimens
