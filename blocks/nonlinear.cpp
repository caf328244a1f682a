#include "blocks/library.h"
#include "core/compile/block_builder.h"

namespace understudy {
namespace {

Expr withinBounds(BlockBuilder& b)
{
    b.require(b.param("min") <= b.param("max"), "min must not exceed max");
    return clamp(b.input("u"), b.param("min"), b.param("max"));
}

void relay(BlockBuilder& b)
{
    b.require(b.param("off_at") <= b.param("on_at"), "off_at must not exceed on_at");
    const Variable wasOn = b.memory(b.flag("starts_on") ? 1 : 0);
    const Expr u = b.input("u");
    // Only the threshold that would switch it is watched.
    const Expr isOn = b.held(select(wasOn.value, b.onlyWhile(wasOn.value, [&] { return u >= b.param("off_at"); }),
                                    b.onlyWhile(!wasOn.value, [&] { return u > b.param("on_at"); })));
    b.latch(wasOn, isOn);
    b.output("y", select(isOn, b.param("on"), b.param("off")));
}

void quantizer(BlockBuilder& b)
{
    const Expr step = b.param("step");
    b.require(step > 0, "step must be greater than 0");
    // A tie on paper, such as 0.15 in steps of 0.1, goes up even where rounding leaves it just below.
    const Expr steps = b.input("u") / step;
    b.output("y", step * floor(steps + (0.5 + 1e-12)));
}

} // namespace

std::vector<BlockType> nonlinearBlocks()
{
    return {
        {.name = "Saturation",
         .summary = "y = u, held between min and max.",
         .params = {{"min", -1, "Lower limit"}, {"max", 1, "Upper limit"}},
         .equations = [](BlockBuilder& b) { b.output("y", withinBounds(b)); }},
        {.name = "DeadZone",
         .summary = "0 while u is between min and max; outside, u less the nearer of them.",
         .params = {{"min", -1, "Start of the dead zone"}, {"max", 1, "End of the dead zone"}},
         .equations = [](BlockBuilder& b) { b.output("y", b.input("u") - withinBounds(b)); }},
        {.name = "Relay",
         .summary = "Switches on when u > on_at, and off when u < off_at.",
         .params = {{"on_at", 0, "Threshold for switching on"},
                    {"off_at", 0, "Threshold for switching off"},
                    {"on", 1, "Output while on"},
                    {"off", 0, "Output while off"},
                    {"starts_on", false, "State at the start, if u is between the thresholds", ParamKind::Flag}},
         .equations = relay},
        {.name = "Switch",
         .summary = "y = a while control > threshold, and b otherwise.",
         .params = {{"threshold", 0, "What control must exceed"}},
         .ports = fixedPorts({"a", "control", "b"}, {"y"}),
         .equations =
             [](BlockBuilder& b) {
                 b.output("y", select(b.input("control") > b.param("threshold"), b.input("a"), b.input("b")));
             }},
        lookupBlock(),
        lookup2DBlock(),
        {.name = "Quantizer",
         .summary = "The multiple of step that is nearest to u; a tie goes up.",
         .params = {{"step", 1, "Distance between levels"}},
         .equations = quantizer},
    };
}

} // namespace understudy
