#include "blocks/library.h"
#include "blocks/linear_system.h"

#include <cmath>

namespace understudy {
namespace {

void integrator(BlockBuilder& b)
{
    const Variable x = b.state(b.param("x0"));
    const Expr u = b.input("u");
    if (b.has("min") && b.has("max"))
        b.require(b.param("min") <= b.param("max"), "min must not exceed max");
    Expr rate = u;
    for (const auto& [name, side] : {std::pair{"min", -1}, std::pair{"max", 1}}) {
        if (!b.has(name))
            continue;
        const Expr limit = b.param(name);
        const Expr isAtLimit = side > 0 ? x.value >= limit : x.value <= limit;
        rate = select(isAtLimit && (side > 0 ? u > 0 : u < 0), 0, rate);
        b.reset(x, isAtLimit, limit);
    }
    if (b.flag("reset")) {
        const Expr to = b.before(b.input("to"));
        const Expr notAbove = b.has("max") ? quietClamp(to, -INFINITY, b.param("max")) : to;
        b.reset(x, b.rises(b.input("reset") > 0),
                b.has("min") ? quietClamp(notAbove, b.param("min"), INFINITY) : notAbove);
    }
    b.derivative(x, rate);
    b.output("y", x.value);
}

void stateSpace(BlockBuilder& b)
{
    const StateSpace system(b);
    std::vector<Variable> states;
    std::vector<Expr> x;
    for (const double initial : system.x0)
        x.push_back(states.emplace_back(b.state(initial)).value);
    std::vector<Expr> u;
    for (const std::string& port : b.ports().inputs)
        u.push_back(b.input(port));
    const std::vector<Expr> rates = system.next(x, u);
    for (std::size_t k = 0; k < states.size(); ++k)
        b.derivative(states[k], rates[k]);
    const std::vector<Expr> y = system.outputs(x, u);
    for (std::size_t k = 0; k < y.size(); ++k)
        b.output(b.ports().outputs[k], y[k]);
}

void pid(BlockBuilder& b)
{
    const Expr u = b.input("u");
    Expr y = b.param("kp") * u;
    if (b.param("ki").constant() != 0.0) {
        const Variable integral = b.state(0);
        b.derivative(integral, b.param("ki") * u);
        y = y + integral.value;
    }
    if (b.param("kd").constant() != 0.0) {
        b.require(b.param("n") > 0, "n must be greater than 0");
        const Variable lagged = b.state(0);
        const Expr rate = b.param("n") * (u - lagged.value);
        b.derivative(lagged, rate);
        y = y + b.param("kd") * rate;
    }
    b.output("y", y);
}

void delay(BlockBuilder& b)
{
    const Expr time = b.param("time");
    b.require(time >= 0, "time must not be negative");
    b.output("y", b.delayed(b.input("u"), time, b.param("initial"), time));
}

} // namespace

std::vector<BlockType> continuousBlocks()
{
    return {
        {.name = "Integrator",
         .summary = "y′ = u. It stops at a limit, and leaves it as soon as u turns.",
         .symbol = "1/s",
         .params = {{"x0", 0, "Value at the start"},
                    {"min", {}, "Lower limit, if any"},
                    {"max", {}, "Upper limit, if any"},
                    {"reset", false,
                     "When the input reset rises through 0, take the value that the input to had just before",
                     ParamKind::Flag}},
         .ports =
             [](const BlockParams& params) {
                 return params.flag("reset") ? Ports{{"u", "reset", "to"}, {"y"}} : Ports{{"u"}, {"y"}};
             },
         .equations = integrator},
        {.name = "TransferFunction",
         .summary = "num(s)/den(s), starting at rest.",
         .symbol = "G(s)",
         .params = {{.name = "num",
                     .help = "Descending powers of s, down to the constant term",
                     .kind = ParamKind::Numbers,
                     .example = Value::List{1}},
                    {.name = "den",
                     .help = "Descending powers of s, down to the constant term",
                     .kind = ParamKind::Numbers,
                     .example = Value::List{1, 1}}},
         .equations =
             [](BlockBuilder& b) {
                 b.output("y", filtered(b, {b.numbers("num"), b.numbers("den")}, b.input("u")));
             }},
        {.name = "StateSpace",
         .summary = "x′ = A·x + B·u and y = C·x + D·u, with matrices as lists of rows.",
         .symbol = "Ax + Bu",
         .params = StateSpace::params(),
         .channels = Channels::Single,
         .ports = [](const BlockParams& params) { return StateSpace(params).ports(); },
         .equations = stateSpace},
        {.name = "PID",
         .summary = "kp + ki/s + kd·n·s/(s + n), starting at rest.",
         .symbol = "PID",
         .params = {{"kp", 1, "Proportional gain"},
                    {"ki", 0, "Integral gain", ParamKind::Number, "1/s"},
                    {"kd", 0, "Derivative gain", ParamKind::Number, "s"},
                    {"n", 100, "Corner of the derivative's filter", ParamKind::Number, "rad/s"}},
         .equations = pid},
        {.name = "Delay",
         .summary = "u as it was a fixed time ago.",
         .symbol = "t − {time}",
         .params = {{"time", 1, "The delay", ParamKind::Number, "s"},
                    {"initial", 0, "Output until the first input arrives"}},
         .equations = delay},
        equationsBlock(),
    };
}

} // namespace understudy
