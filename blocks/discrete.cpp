#include "blocks/library.h"
#include "blocks/linear_system.h"

namespace understudy {
namespace {

Expr tick(BlockBuilder& b)
{
    return b.tick(b.param("period"));
}

void unitDelay(BlockBuilder& b)
{
    const Variable stored = b.memory(b.param("initial"));
    b.remember(stored, select(tick(b), b.sample(tick(b), b.input("u")), stored.value));
    b.output("y", b.sample(tick(b), stored.value, b.param("initial")));
}

} // namespace

std::vector<BlockType> discreteBlocks()
{
    const ParamSpec period{"period", 1, "Time between ticks", ParamKind::Number, "s"};
    return {
        {.name = "ZeroOrderHold",
         .summary = "Samples u at each tick, and holds it until the next.",
         .symbol = "ZOH",
         .params = {period},
         .equations = [](BlockBuilder& b) { b.output("y", b.sample(tick(b), b.input("u"))); }},
        {.name = "UnitDelay",
         .summary = "u as it was at the tick before.",
         .symbol = "1/z",
         .params = {period, {"initial", 0, "Output for the whole first period"}},
         .equations = unitDelay},
        {.name = "DiscreteTransferFunction",
         .summary = "num(z)/den(z), starting at rest.",
         .symbol = "H(z)",
         .params = {{.name = "num",
                     .help = "Descending powers of z, down to the constant term",
                     .kind = ParamKind::Numbers,
                     .example = Value::List{0.5}},
                    {.name = "den",
                     .help = "Descending powers of z, down to the constant term",
                     .kind = ParamKind::Numbers,
                     .example = Value::List{1, -0.5}},
                    period},
         .equations =
             [](BlockBuilder& b) {
                 b.output("y", filteredAtTicks(b, {b.numbers("num"), b.numbers("den")}, b.input("u"), tick(b)));
             }},
    };
}

} // namespace understudy
