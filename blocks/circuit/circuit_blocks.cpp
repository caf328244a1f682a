#include "blocks/circuit/inverter.h"
#include "blocks/library.h"
#include "core/compile/block_builder.h"

namespace understudy {
namespace {

ParamSpec processParam()
{
    return {.name = "process",
            .defaultValue = "generic",
            .help = "Transistor models: built in, or the SkyWater PDK under PDK_ROOT",
            .kind = ParamKind::Choice,
            .choices = {"generic", "sky130"}};
}

void identifyModels(const BlockParams& params, Identity& identity)
{
    identity["model cards"] = cmosProcess(params.text("process")).models->digest;
}

Expr width(BlockBuilder& b, const std::string& name)
{
    // The sizes that Sky130's models cover.
    const Expr value = b.param(name);
    b.require(value >= 0.42, name + " is in µm, and must be at least 0.42");
    b.require(value <= 100, name + " is in µm, and must be at most 100");
    return value;
}

void inverterEquations(BlockBuilder& b)
{
    const Expr cload = b.param("cload");
    const Expr vdd = b.param("vdd");
    b.require(cload >= 0, "cload must not be negative");
    b.require(vdd > 0, "vdd must be positive");
    const auto block = circuitBlock([process = cmosProcess(b.text("process"))](std::span<const double> values) {
        return inverterCircuit(process, {values[0], values[1], values[2], values[3]});
    });
    b.output("y", b.selfStepping(block, {b.input("u")}, 1, {width(b, "wn"), width(b, "wp"), cload, vdd})[0]);
}

} // namespace

std::vector<BlockType> circuitBlocks()
{
    return {{
        .name = "Inverter",
        .summary = "A CMOS inverter of two BSIM4 transistors with a load capacitor, simulated by ngspice.",
        .params = {{.name = "wn", .defaultValue = 1, .help = "Width of the n-channel transistor", .unit = "µm"},
                   {.name = "wp", .defaultValue = 2, .help = "Width of the p-channel transistor", .unit = "µm"},
                   {.name = "cload", .defaultValue = "10p", .help = "Load capacitance", .unit = "F"},
                   {.name = "vdd", .defaultValue = 1.8, .help = "Supply voltage", .unit = "V"},
                   processParam()},
        .channels = Channels::Single,
        .identity = identifyModels,
        .equations = inverterEquations,
    }};
}

} // namespace understudy
