#include "blocks/common_params.h"
#include "blocks/library.h"

#include <numbers>

namespace understudy {
namespace {

constexpr double turn = 2 * std::numbers::pi;

/// How far a periodic wave is into its period, from 0 to 1, when `lead` periods are added.
Expr cycleShare(BlockBuilder& b, double lead)
{
    b.require(b.param("frequency") > 0, "frequency must be greater than 0");
    return mod(b.param("frequency") * b.time() + (b.param("phase") / turn + lead), 1);
}

void outputScaled(BlockBuilder& b, Expr wave)
{
    b.output("y", b.param("offset") + b.param("amplitude") * wave);
}

void chirp(BlockBuilder& b)
{
    const Expr f0 = b.param("f0");
    const Expr f1 = b.param("f1");
    const Expr time = b.param("time");
    const Expr t = b.time();
    b.require(time > 0, "time must be greater than 0");
    Expr cycles = t * (f0 + (f1 - f0) / (2 * time) * t);
    if (b.text("sweep") == "logarithmic") {
        b.require(f0 > 0 && f1 > 0 && !equal(f0, f1), "a logarithmic sweep needs f0 and f1 to differ, and be above 0");
        const Expr growth = log(f1 / f0) / time;
        cycles = f0 / growth * (exp(growth * t) - 1);
    }
    outputScaled(b, sin(turn * cycles + b.param("phase")));
}

void noise(BlockBuilder& b)
{
    const Expr period = b.param("period");
    b.require(period > 0, "period must be greater than 0");
    b.require(b.param("deviation") >= 0, "deviation must not be negative");
    const Expr index = floor(b.time() / period);
    const auto draw = [&](int stream) { return random(index, random(2 * b.channel() + stream, b.param("seed"))); };
    // The normal one is Box and Muller's (1958).
    const Expr standard = b.text("distribution") == "uniform" ? std::sqrt(12) * (draw(0) - 0.5)
                                                              : sqrt(-2 * log(draw(0))) * cos(turn * draw(1));
    b.output("y", b.param("mean") + b.param("deviation") * standard);
}

void pwm(BlockBuilder& b)
{
    const Expr tick = b.tick(b.param("period"));
    const Expr duty = b.sample(tick, b.input("u"));
    const Expr isHigh = duty >= 1 || b.time() < b.sample(tick, b.time(), b.startTime()) + duty * b.param("period");
    b.output("y", select(isHigh, b.param("high"), b.param("low")));
    b.averagesTo("y", b.param("low") + (b.param("high") - b.param("low")) * clamp(duty, 0, 1));
}

} // namespace

std::vector<BlockType> waveBlocks()
{
    const auto outputOnly = fixedPorts({}, {"y"});
    const ParamSpec amplitude{"amplitude", 1, "Peak above the offset"};
    const ParamSpec frequency{"frequency", 1, "Periods in one second", ParamKind::Number, "Hz"};
    const ParamSpec phase{"phase", 0, "Angle at t = 0", ParamKind::Number, "rad"};
    const ParamSpec offset{"offset", 0, "Mean value"};
    return {
        {.name = "Sine",
         .summary = "y = offset + amplitude·sin(2π·frequency·t + phase).",
         .params = {amplitude, frequency, phase, offset},
         .ports = outputOnly,
         .equations =
             [](BlockBuilder& b) { outputScaled(b, sin(turn * b.param("frequency") * b.time() + b.param("phase"))); }},
        {.name = "Triangle",
         .summary = "A triangle wave, with its peaks and zeros where a Sine has them.",
         .params = {amplitude, frequency, phase, offset},
         .ports = outputOnly,
         .equations = [](BlockBuilder& b) { outputScaled(b, 1 - abs(4 * cycleShare(b, 0.25) - 2)); }},
        {.name = "Sawtooth",
         .summary = "Rises from offset − amplitude to offset + amplitude in each period, and jumps back.",
         .params = {amplitude, frequency, phase, offset},
         .ports = outputOnly,
         .equations = [](BlockBuilder& b) { outputScaled(b, 2 * cycleShare(b, 0) - 1); }},
        {.name = "Chirp",
         .summary = "A sine whose frequency is f0 at t = 0 and f1 at the given time, and goes on changing after that.",
         .params = {amplitude,
                    {"f0", 0.1, "Frequency at t = 0", ParamKind::Number, "Hz"},
                    {"f1", 1, "Frequency at the given time", ParamKind::Number, "Hz"},
                    {"time", 10, "When it reaches f1", ParamKind::Number, "s"},
                    choiceParam("sweep", "How the frequency changes", {"linear", "logarithmic"}),
                    phase,
                    offset},
         .ports = outputOnly,
         .equations = chirp},
        {.name = "Noise",
         .summary = "A new random value at each multiple of the period. It depends only on the seed, the channel and "
                    "that multiple.",
         .params = {{"mean", 0, "Mean value"},
                    {"deviation", 1, "Standard deviation"},
                    {"period", 0.1, "How long each value lasts", ParamKind::Number, "s"},
                    {"seed", 0, "Blocks with different seeds are independent"},
                    choiceParam("distribution", "Uniform values lie within √3 deviations of the mean",
                                {"normal", "uniform"})},
         .ports = outputOnly,
         .equations = noise},
        {.name = "PWM",
         .summary = "Pulse-width modulation: each period starts high, and stays so for the share u, read as it starts.",
         .params = {{"period", 1, "Time from one pulse to the next", ParamKind::Number, "s"},
                    {"low", 0, "Level between pulses"},
                    {"high", 1, "Level during a pulse"}},
         .equations = pwm},
        fromFileBlock(),
    };
}

} // namespace understudy
