#include "blocks/common_params.h"
#include "blocks/library.h"
#include "blocks/linear_system.h"

namespace understudy {
namespace {

/// The rate of back-calculation: by default, that of the integral action itself.
Expr unwindingRate(BlockBuilder& b)
{
    if (b.has("kb")) {
        b.require(b.param("kb") >= 0, "kb must not be negative");
        return b.param("kb");
    }
    b.require(isTrue(b.param("kp")), "with limits and a kp of 0, kb must be given");
    return abs(b.param("ki") / b.param("kp"));
}

void pid(BlockBuilder& b)
{
    const Limits limits(b);
    const Expr u = b.input("u");
    const bool integrates = b.param("ki").constant() != 0.0;
    const Variable integral = integrates ? b.state(0) : Variable();
    Expr wanted = b.param("kp") * u + integral.value;
    if (b.param("kd").constant() != 0.0)
        wanted = wanted + b.param("kd") * filteredRate(b, u, 0);
    const Expr notAbove = b.has("max") ? min(wanted, limits.high) : wanted;
    const Expr y = b.has("min") ? max(notAbove, limits.low) : notAbove;
    if (integrates) {
        const Expr unwinding = b.has("min") || b.has("max") ? unwindingRate(b) * isTrue(b.param("ki")) : 0;
        b.derivative(integral, b.param("ki") * u + unwinding * (y - wanted));
    }
    b.output("y", y);
}

void discretePid(BlockBuilder& b)
{
    const Limits limits(b);
    const Expr period = b.param("period");
    const Expr n = b.param("n");
    b.require(n > 0, "n must be greater than 0");
    const Expr tick = b.tick(period);
    const Expr u = b.sample(tick, b.input("u"));
    const Variable lagged = b.memory(0);
    const Variable integral = b.memory(0);
    const Expr rate = n * (u - lagged.value) / (1 + n * period);
    const Expr rest = b.param("kp") * u + b.param("kd") * rate;
    // The integral moves towards a limit only as far as takes the output there.
    const Expr nextIntegral = quietClamp(integral.value + b.param("ki") * period * u,
                                         quietClamp(limits.low - rest, -INFINITY, integral.value),
                                         quietClamp(limits.high - rest, integral.value, INFINITY));
    b.remember(lagged, select(tick, lagged.value + period * rate, lagged.value));
    b.remember(integral, select(tick, nextIntegral, integral.value));
    b.output("y", b.sample(tick, quietClamp(rest + nextIntegral, limits.low, limits.high)));
}

std::vector<ParamSpec> pidParams(const ParamSpec& last)
{
    return {{"kp", 1, "Proportional gain"},
            {"ki", 0, "Integral gain", ParamKind::Number, "1/s"},
            {"kd", 0, "Derivative gain", ParamKind::Number, "s"},
            {"n", 100, "Corner of the derivative's filter", ParamKind::Number, "rad/s"},
            Limits::minParam(),
            Limits::maxParam(),
            last};
}

} // namespace

BlockType pidBlock()
{
    return {.name = "PID",
            .summary = "kp + ki/s + kd·n·s/(s + n), starting at rest. Against windup, what the limits cut off is fed "
                       "back into the integral, times kb.",
            .symbol = "PID",
            .params = pidParams(
                {"kb", {}, "Rate of anti-windup; without it |ki/kp|, and 0 turns it off", ParamKind::Number, "1/s"}),
            .equations = pid};
}

BlockType discretePidBlock()
{
    return {.name = "DiscretePID",
            .summary = "A PID with s = (z − 1)/(period·z), starting at rest. Against windup, the integral stops where "
                       "it would drive the output past a limit.",
            .symbol = "PID(z)",
            .params = pidParams(periodParam()),
            .equations = discretePid};
}

} // namespace understudy
