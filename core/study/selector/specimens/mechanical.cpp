#include "core/study/selector/specimens/draft.h"

namespace understudy::specimens {
namespace {

/// Planets that pull at one another as they go round a star.
void planets(Draft& d)
{
    const int count = d.size(2, 7);
    States states;
    for (int i = 0; i < count; ++i) {
        const double radius = std::pow(1.7, i);
        const double angle = d.uniform(0, 6);
        const double speed = d.uniform(0.9, 1.05) / std::sqrt(radius);
        const std::string x = numbered("x", i);
        const std::string y = numbered("y", i);
        const auto pull = [&](const std::string& axis) {
            const std::string own = numbered(axis, i);
            std::string total = formula({"-", own, "/(", x, "^2+", y, "^2)^1.5"});
            for (int j = 0; j < count; ++j) {
                if (j != i)
                    total += formula({"+1e-4*(", numbered(axis, j), "-", own, ")/((", numbered("x", j), "-", x, ")^2+(",
                                      numbered("y", j), "-", y, ")^2+0.01)^1.5"});
            }
            return total;
        };
        states.addMoving(x, radius * std::cos(angle), -speed * std::sin(angle), pull("x"));
        states.addMoving(y, radius * std::sin(angle), speed * std::cos(angle), pull("y"));
    }
    d.observe(d.add("Equations", states.params("x0", false)));
    d.runFor(20000.0 / (count * count));
}

/// Pendulums in a row, joined by torsion springs.
void pendulums(Draft& d)
{
    const int count = d.size(1, 200);
    const double spring = d.logUniform(0.3, 30);
    const double damping = d.logUniform(1e-3, 0.1);
    States states;
    for (int i = 0; i < count; ++i) {
        const std::string a = numbered("a", i);
        states.addMoving(
            a, d.uniform(-1, 1), 0,
            formula({"-sin(", a, ")-", damping, "*v", a, "+", spring, "*(", numbered("a", std::max(i - 1, 0)), "+",
                     numbered("a", std::min(i + 1, count - 1)), "-2*", a, ")", i == 0 ? "+u" : ""}));
    }
    d.observe(d.add("Equations", states.params("a0", true), {d.smoothWave(-0.2, 0.2, 9)}));
    d.runFor(18000 / (std::pow(count, 0.9) * std::sqrt(1 + spring)));
}

/// A drive train whose shafts are stiff and well damped, between slow flywheels.
void driveTrain(Draft& d)
{
    const int count = d.size(2, 60);
    const double stiffness = d.logUniform(1e2, 1e7);
    const double damping = std::sqrt(stiffness) * d.logUniform(0.05, 5);
    States states;
    const auto torque = [&](int shaft) {
        return formula({"(", stiffness, "*", numbered("a", shaft), "+", damping, "*(", numbered("w", shaft - 1), "-",
                        numbered("w", shaft), "))"});
    };
    for (int i = 0; i < count; ++i) {
        const std::string w = numbered("w", i);
        states.add(w, 0,
                   formula({"(", i == 0 ? "u" : torque(i), "-", i + 1 < count ? torque(i + 1) : "0", "-0.05*", w,
                            "-0.01*", w, "^3)/", d.uniform(0.3, 2)}));
        if (i > 0)
            states.add(numbered("a", i), 0, formula({numbered("w", i - 1), "-", w}));
    }
    d.observe(d.add("Equations", states.params("w0", true), {d.anyWave(0, count, 10)}));
    d.runFor(2000 / std::pow(count, 0.9));
}

/// Blocks that springs drag to and fro over a rough floor.
void stickSlip(Draft& d)
{
    const int count = d.size(1, 12);
    Signal ahead = d.smoothWave(-count, count, 20);
    for (int i = 0; i < count; ++i) {
        const Signal x = d.add("Integrator");
        const Signal stretch = d.sum("+-", {ahead, x});
        const Signal force = d.gain(d.logUniform(5, 100), stretch);
        d.feed(x, "u", d.add("Friction", {{"static", d.uniform(1.2, 2)}, {"viscous", d.uniform(0.3, 2)}}, {force}));
        ahead = x;
    }
    d.observe(ahead);
    d.runFor(3000 / std::pow(count, 1.4));
}

/// A flexible structure, reduced to a linear model, that presses on a hardening mount.
void structure(Draft& d)
{
    const int size = d.size(60, 300);
    const double density = d.anyDensity(size);
    const Signal motion = d.add("StateSpace", d.stableSystem(size, density, d.logUniform(2, 30)));
    const Signal mount = d.add("Function", {{"expression", "0.2*tanh(u)"}}, {motion});
    d.feed(motion, "u", d.sum("+-", {d.anyWave(-1, 1, 3), mount}));
    d.observe(motion);
    d.runFor(18000 / std::pow(size, 1.3));
}

/// A mass in a double well, shaken.
void buckledBeam(Draft& d)
{
    States states;
    states.addMoving("x", d.uniform(0.5, 1.5), 0, formula({"x-x^3-", d.logUniform(0.02, 0.4), "*vx+u"}));
    const double force = d.uniform(0.05, 0.2);
    d.observe(d.add("Equations", states.params("x", true), {d.smoothWave(-force, force, 4)}));
    d.runFor(10000);
}

} // namespace

std::vector<Recipe> mechanicalRecipes()
{
    return {planets, pendulums, driveTrain, stickSlip, structure, buckledBeam};
}

} // namespace understudy::specimens
