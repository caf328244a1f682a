#include "blocks/library.h"
#include "blocks/sliding.h"

// Blocks that stick and slip. Each is in one of a few smooth modes, and watches only what could end that mode: a
// condition that starts on its own threshold would chatter with the rounding.

namespace understudy {
namespace {

/// A condition that may depend on the block's own output without making an algebraic loop.
Expr latched(BlockBuilder& b, Expr condition)
{
    const Variable mode = b.memory(0);
    b.latch(mode, condition);
    return mode.value;
}

Expr magnitude(Expr a)
{
    return quietClamp(a, -a, 1e300);
}

void rateLimiter(BlockBuilder& b)
{
    const Expr rising = b.param("rising");
    const Expr falling = b.param("falling");
    b.require(rising > 0, "rising must be greater than 0");
    b.require(falling < 0, "falling must be less than 0");
    const Expr u = b.input("u");
    const Expr slope = b.inputSlope("u");
    constexpr double rounding = 0x1p-44;
    const Expr outruns = latched(b, slope > (1 + rounding) * rising);
    const Expr outfalls = latched(b, slope < (1 + rounding) * falling);

    // From the last event the output can reach whatever lies between two lines.
    const Expr from = b.lastOutput("y", b.has("initial") ? b.param("initial") : u);
    const Expr elapsed = b.time() - b.held(b.time());
    const Expr highest = from + rising * elapsed;
    const Expr lowest = from + falling * elapsed;
    const Expr slack = rounding * b.held(magnitude(from) + magnitude(b.time()) * (rising - falling));
    const Expr above = b.onlyWhile(!outruns, [&] { return u - highest > slack; });
    const Expr below = b.onlyWhile(!outfalls, [&] { return lowest - u > slack; });
    b.output("y", select(above || (outruns && !below), highest, select(below || outfalls, lowest, u)));
    b.settlesTo("y", u);
}

void backlash(BlockBuilder& b)
{
    const Expr half = b.param("width") / 2;
    b.require(half >= 0, "width must not be negative");
    const Expr u = b.input("u");
    const Expr slope = b.inputSlope("u");
    const Expr resting = quietClamp(b.lastOutput("y", b.param("initial")), b.held(u - half), b.held(u + half));
    Expr y = resting;
    for (const double side : {1, -1}) {
        const Expr face = u - side * half;
        const Expr touched = side * (b.held(face) - resting) >= 0;
        const Expr touches = touched || b.onlyWhile(!touched, [&] { return side * (face - resting) > 0; });
        const Expr advances = latched(b, b.onlyWhile(touches, [&] { return side * slope > 0; }));
        y = select(touches && advances, face, y);
    }
    b.output("y", y);
    b.settlesTo("y", u);
}

void friction(BlockBuilder& b)
{
    const Variable v = b.state(b.param("v0"));
    slide(b, sliderOf(b, "mass"), v, b.param("v0"), b.input("u"));
    b.output("y", v.value);
}

} // namespace

std::vector<BlockType> mechanicalBlocks()
{
    return {
        {.name = "RateLimiter",
         .summary = "Follows u exactly, except where that would take a steeper slope than it allows.",
         .params = {{"rising", 1, "Steepest rise", ParamKind::Number, "1/s"},
                    {"falling", -1, "Steepest fall, as a negative slope", ParamKind::Number, "1/s"},
                    {"initial", {}, "Output at the start; without it, u"}},
         .equations = rateLimiter},
        {.name = "Backlash",
         .summary =
             "Play, as between gears: y stays where it is until u is half the width away, and is then pushed along.",
         .params = {{"width", 1, "The whole play"}, {"initial", 0, "Output at the start, as far as the play allows"}},
         .equations = backlash},
        {.name = "Friction",
         .summary = "A mass on a rough surface: u is the force on it and y its velocity. At rest it sticks until |u| "
                    "exceeds static; in motion, mass·y′ = u − coulomb·sign(y) − viscous·y.",
         .params = {{"mass", 1, "Mass, or moment of inertia"},
                    {"coulomb", 1, "Friction force while it slides"},
                    {"static", {}, "Force that breaks it loose; without it, coulomb"},
                    {"viscous", 0, "Further force for each unit of velocity"},
                    {"v0", 0, "Velocity at the start"}},
         .equations = friction},
    };
}

} // namespace understudy
