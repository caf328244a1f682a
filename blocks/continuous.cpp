#include "blocks/library.h"
#include "core/compile/block_builder.h"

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
    };
}

} // namespace understudy
