#include "blocks/hydraulic/fluid.h"

#include <cmath>

// Blocks that take pressures and give the flow between them.

namespace understudy {
namespace {

/// sign(drop)·√|drop|, but with a finite slope where the flow is laminar.
Expr rootOfDrop(BlockBuilder& b, Expr drop)
{
    const Expr laminar = positive(b, "laminar");
    return drop / sqrt(sqrt(drop * drop + laminar * laminar));
}

/// The factor on rootOfDrop() with which `flow` passes at `drop`.
Expr ratedGain(BlockBuilder& b)
{
    return positive(b, "flow") / rootOfDrop(b, positive(b, "drop"));
}

Ports orificePorts(const BlockParams& params)
{
    return params.flag("variable") ? Ports{{"pa", "pb", "opening"}, {"q"}} : Ports{{"pa", "pb"}, {"q"}};
}

void orifice(BlockBuilder& b)
{
    const Expr gain = positive(b, "discharge") * circleArea(positive(b, "diameter")) * sqrt(2 / positive(b, "density"));
    const Expr opening = b.flag("variable") ? clamp(b.input("opening"), 0, 1) : 1;
    b.output("q", gain * opening * rootOfDrop(b, pressureDrop(b)));
}

/// A function of x that is x up to `first`, and then rises as one power of |x| up to `second` and as another beyond.
Expr brokenPowerLaw(Expr x, double first, double second, double middlePower, double lastPower)
{
    const Expr square = x * x;
    const Expr isBeyond = square > second * second;
    const double atSecond = std::pow(second / first, middlePower - 1);
    const Expr ratio = max(square, first * first) * select(isBeyond, 1 / (second * second), 1 / (first * first));
    return x * select(isBeyond, atSecond, 1) * pow(ratio, select(isBeyond, lastPower - 1, middlePower - 1) / 2);
}

void pipe(BlockBuilder& b)
{
    const Expr diameter = positive(b, "diameter");
    const Expr viscosity = positive(b, "viscosity");
    const Expr area = circleArea(diameter);
    const Expr inertance = positive(b, "density") * positive(b, "length") / area;
    // In these units the flow is the Reynolds number, and so is the drop while the flow is laminar.
    const Expr unitFlow = viscosity * area / diameter;
    const Expr unitDrop = 32 * viscosity / (diameter * diameter) * inertance * unitFlow;
    constexpr double lastLaminar = 2300;
    constexpr double firstTurbulent = 4000;
    constexpr double blasiusPower = 1.75;
    const double turbulentDrop = 0.3164 / 64 * std::pow(firstTurbulent, blasiusPower);
    const double power = std::log(turbulentDrop / lastLaminar) / std::log(firstTurbulent / lastLaminar);
    if (!b.flag("inertia")) {
        b.output("q", unitFlow * brokenPowerLaw(pressureDrop(b) / unitDrop, lastLaminar, turbulentDrop, 1 / power,
                                                1 / blasiusPower));
        return;
    }
    const Variable q = b.state(b.param("q0"), frozen(unitFlow));
    const Expr loss = unitDrop * brokenPowerLaw(q.value / unitFlow, lastLaminar, firstTurbulent, power, blasiusPower);
    b.derivative(q, (pressureDrop(b) - loss) / inertance);
    b.output("q", q.value);
}

void checkValve(BlockBuilder& b)
{
    const Expr excess = max(pressureDrop(b) - notNegative(b, "cracking"), 0);
    b.output("q", ratedGain(b) * rootOfDrop(b, excess) + notNegative(b, "leakage") * pressureDrop(b));
}

void reliefValve(BlockBuilder& b)
{
    const Expr excess = max(pressureDrop(b) - notNegative(b, "setting"), 0);
    b.output("q", positive(b, "flow") / positive(b, "rise") * excess + notNegative(b, "leakage") * pressureDrop(b));
}

void directionalValve(BlockBuilder& b)
{
    const Expr overlap = b.param("overlap");
    b.require(overlap > -1 && overlap < 1, "overlap must be between -1 and 1");
    const Expr gain = ratedGain(b) / (1 - overlap);
    const Expr leakage = notNegative(b, "leakage");
    const Expr spool = clamp(b.input("u"), -1, 1);
    const Expr straight = gain * max(spool - overlap, 0);
    const Expr crossed = gain * max(-spool - overlap, 0);
    const auto edge = [&](Expr opening, const char* from, const char* to) {
        const Expr drop = b.input(from) - b.input(to);
        return opening * rootOfDrop(b, drop) + leakage * drop;
    };
    const Expr supplyToA = edge(straight, "ps", "pa");
    const Expr supplyToB = edge(crossed, "ps", "pb");
    const Expr aToTank = edge(crossed, "pa", "pt");
    const Expr bToTank = edge(straight, "pb", "pt");
    b.output("qs", supplyToA + supplyToB);
    b.output("qa", supplyToA - aToTank);
    b.output("qb", supplyToB - bToTank);
    b.output("qt", aToTank + bToTank);
}

} // namespace

std::vector<BlockType> hydraulicPassages()
{
    const auto twoPorts = fixedPorts({"pa", "pb"}, {"q"});
    const ParamSpec seatLeakage = leakageParam("past the seat");
    return {
        {.name = "Orifice",
         .summary = "A sharp restriction, with the flow q = discharge·area·√(2·(pa − pb)/density) from a to b, or the "
                    "same backwards.",
         .params = {quantity("diameter", 2e-3, "m", "Diameter of the hole"),
                    quantity("discharge", 0.7, "", "Discharge coefficient"),
                    {"variable", false, "Scale the area by the input opening, held from 0 to 1", ParamKind::Flag},
                    densityParam(),
                    laminarParam()},
         .ports = orificePorts,
         .equations = orifice},
        {.name = "Pipe",
         .summary = "A smooth round pipe, with the flow q from a to b. Its friction is laminar up to a Reynolds number "
                    "of 2300, and follows Blasius from 4000.",
         .params = {quantity("length", 2, "m", "Length"),
                    quantity("diameter", 0.01, "m", "Inner diameter"),
                    {"inertia", false, "Whether the fluid takes time to speed up", ParamKind::Flag},
                    quantity("q0", 0, "m³/s", "With inertia, the flow at the start"),
                    densityParam(),
                    quantity("viscosity", 32e-6, "m²/s", "Kinematic viscosity of the fluid")},
         .ports = twoPorts,
         .equations = pipe},
        {.name = "CheckValve",
         .summary = "Lets fluid pass from a to b only. It acts as an orifice on what pa − pb has above cracking.",
         .params = {quantity("cracking", 5e4, "Pa", "Pressure drop at which it opens"),
                    quantity("flow", 1e-3, "m³/s", "Rated flow"),
                    quantity("drop", 2e5, "Pa", "Pressure drop at that flow, above cracking"), seatLeakage,
                    laminarParam()},
         .ports = twoPorts,
         .equations = checkValve},
        {.name = "ReliefValve",
         .summary = "Limits a pressure: the flow q from a to b grows in proportion to what pa − pb has above setting.",
         .params = {quantity("setting", 1.6e7, "Pa", "Pressure drop at which it opens"),
                    quantity("flow", 1e-3, "m³/s", "Rated flow"),
                    quantity("rise", 1e6, "Pa", "Pressure drop at that flow, above setting"), seatLeakage},
         .ports = twoPorts,
         .equations = reliefValve},
        {.name = "DirectionalValve",
         .summary = "A four-way spool valve. u = 1 joins the supply s to a, and b to the tank t; u = −1 crosses them "
                    "over; between, it opens in proportion. qs enters it, and qa, qb and qt leave it.",
         .params = {quantity("flow", 5e-4, "m³/s", "Rated flow, when fully open"),
                    quantity("drop", 5e5, "Pa", "Pressure drop over each of the two edges at that flow"),
                    quantity("overlap", 0, "", "How far u must go before an edge opens; below 0 all are open at rest"),
                    leakageParam("past each edge"), laminarParam()},
         .ports = fixedPorts({"u", "ps", "pa", "pb", "pt"}, {"qs", "qa", "qb", "qt"}),
         .equations = directionalValve},
    };
}

} // namespace understudy
