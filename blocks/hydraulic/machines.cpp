#include "blocks/hydraulic/fluid.h"
#include "blocks/sliding.h"

#include <numbers>

// Blocks that turn motion into flow, or pressure into motion.

namespace understudy {
namespace {

/// A speed below which errors are absolute. From rest, a smaller scale would resolve the rounding of the pressures.
constexpr double creep = 1e-4;

Expr displacementPerRadian(BlockBuilder& b)
{
    return positive(b, "displacement") / (2 * std::numbers::pi);
}

void pump(BlockBuilder& b)
{
    const Expr displacement = displacementPerRadian(b);
    b.output("q", displacement * b.input("w") + notNegative(b, "leakage") * pressureDrop(b));
    b.output("torque", -displacement * pressureDrop(b));
}

void motor(BlockBuilder& b)
{
    const Expr displacement = displacementPerRadian(b);
    const Variable w = b.state(b.param("w0"), creep);
    slide(b, sliderOf(b, "inertia"), w, b.param("w0"), displacement * pressureDrop(b) - b.input("load"));
    b.output("q", displacement * w.value + notNegative(b, "leakage") * pressureDrop(b));
    b.output("w", w.value);
}

void cylinder(BlockBuilder& b)
{
    const Expr stroke = positive(b, "stroke");
    const Expr areaA = circleArea(positive(b, "bore"));
    const Expr areaB = areaA - circleArea(notNegative(b, "rod"));
    b.require(b.param("rod") < b.param("bore"), "rod must be less than bore");
    b.require(b.param("x0") >= 0 && b.param("x0") <= stroke, "x0 must be from 0 to stroke");
    const Chamber chamberA(b, "pa0");
    const Chamber chamberB(b, "pb0");
    const Variable x = b.state(b.param("x0"), 1e-3);
    const Variable v = b.state(0, creep);

    Slider piston = sliderOf(b, "mass");
    const Expr touching = 1e-9 * stroke;
    piston.mayAdvance = b.held(x.value) < stroke - touching;
    piston.mayRetreat = b.held(x.value) > touching;
    const Expr force = areaA * chamberA.pressure() - areaB * chamberB.pressure() - b.input("load");
    const Expr direction = slide(b, piston, v, 0, force);
    for (const auto& [side, end] : {std::pair<double, Expr>{1, stroke}, {-1, 0}}) {
        const Expr beyond = side * (x.value - end);
        const Expr nears = side * direction > 0;
        const Expr hits = nears && b.onlyWhile(nears, [&] { return beyond > 0; });
        b.reset(x, hits, end);
        b.reset(v, hits, 0);
    }
    const Expr speed = select(isTrue(direction), v.value, 0);
    b.derivative(x, speed);

    const Expr dead = positive(b, "dead_volume");
    const Expr leak = notNegative(b, "leakage") * (chamberA.pressure() - chamberB.pressure());
    chamberA.fill(b.input("qa") - leak, dead + areaA * x.value, areaA * speed);
    chamberB.fill(b.input("qb") + leak, dead + areaB * (stroke - x.value), -areaB * speed);
    b.output("x", x.value);
    b.output("v", speed);
    b.output("pa", chamberA.pressure());
    b.output("pb", chamberB.pressure());
}

} // namespace

std::vector<BlockType> hydraulicMachines()
{
    const ParamSpec displacement = quantity("displacement", 2e-5, "m³", "Volume moved in one revolution");
    const ParamSpec slip = quantity("leakage", 1e-12, "m³/(s·Pa)", "Flow that slips past, for each pascal across it");
    return {
        {.name = "Pump",
         .summary = "Moves fluid from a to b as its shaft turns at w rad/s: q = displacement·w/2π − leakage·(pb − pa). "
                    "torque is what that takes.",
         .params = {displacement, slip},
         .ports = fixedPorts({"w", "pa", "pb"}, {"q", "torque"}),
         .equations = pump},
        {.name = "Motor",
         .summary =
             "Turns at w rad/s under the torque displacement·(pa − pb)/2π, against load and friction. The flow q "
             "passes from a to b.",
         .params = {displacement, quantity("inertia", 0.02, "kg·m²", "Moment of inertia, with that of the load"),
                    quantity("coulomb", 0, "N·m", "Friction torque while it turns"),
                    quantity("static", {}, "N·m", "Torque that breaks it loose; without it, coulomb"),
                    quantity("viscous", 0.05, "N·m·s", "Further torque for each unit of speed"), slip,
                    quantity("w0", 0, "rad/s", "Speed at the start")},
         .ports = fixedPorts({"pa", "pb", "load"}, {"q", "w"}),
         .equations = motor},
        {.name = "Cylinder",
         .summary = "A double-acting cylinder. The flow qa into its cap end pushes the rod out against the force load, "
                    "and qb into its rod end pulls it in. It sticks and slips, and stops dead at x = 0 and x = stroke.",
         .params = {quantity("bore", 0.05, "m", "Diameter of the piston"),
                    quantity("rod", 0.028, "m", "Diameter of the rod"),
                    quantity("stroke", 0.4, "m", "Travel from one end stop to the other"),
                    quantity("mass", 50, "kg", "Moving mass, with that of the load"),
                    quantity("coulomb", 200, "N", "Friction force while it slides"),
                    quantity("static", {}, "N", "Force that breaks it loose; without it, coulomb"),
                    quantity("viscous", 2000, "N·s/m", "Further force for each unit of velocity"),
                    quantity("dead_volume", 1e-4, "m³", "Fluid left in a chamber and its line at the end stop"),
                    quantity("leakage", 0, "m³/(s·Pa)", "Flow past the piston, for each pascal across it"),
                    quantity("x0", 0, "m", "Position at the start"),
                    quantity("pa0", 0, "Pa", "Pressure in the cap end at the start"),
                    quantity("pb0", 0, "Pa", "Pressure in the rod end at the start"), bulkParam(), vapourParam()},
         .ports = fixedPorts({"qa", "qb", "load"}, {"x", "v", "pa", "pb"}),
         .equations = cylinder},
    };
}

} // namespace understudy
