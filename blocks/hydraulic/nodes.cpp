#include "blocks/common_params.h"
#include "blocks/hydraulic/fluid.h"

// Blocks that take flows and give a pressure.

namespace understudy {
namespace {

ParamSpec signsParam()
{
    return {"signs", "+-", "A + for each flow that enters, and a - for each that leaves", ParamKind::Text};
}

std::vector<std::string> flowPorts(const BlockParams& params)
{
    return numberedPorts("q", operatorCount(params, "signs", "+-"));
}

auto flowsTo(const std::vector<std::string>& outputs)
{
    return [=](const BlockParams& params) { return Ports{flowPorts(params), outputs}; };
}

Ports tankPorts(const BlockParams& params)
{
    return params.has("area") ? Ports{flowPorts(params), {"p", "level"}} : Ports{{}, {"p"}};
}

void tank(BlockBuilder& b)
{
    b.require(b.param("pressure") >= -atmosphere, "pressure must not be below a vacuum, which is -101325");
    Expr level = notNegative(b, "level");
    if (b.has("area")) {
        const Variable height = b.state(level);
        b.derivative(height, signedSum(b) / positive(b, "area"));
        level = height.value;
        // A tank that drains by its own weight comes to rest at 0, give or take the solver's error.
        b.expect(level > -1e-3, "it has run dry");
        b.output("level", level);
    }
    constexpr double gravity = 9.80665;
    b.output("p", b.param("pressure") + positive(b, "density") * gravity * level);
}

void volume(BlockBuilder& b)
{
    const Chamber chamber(b, "p0");
    chamber.fill(signedSum(b), positive(b, "volume"));
    b.output("p", chamber.pressure());
}

void accumulator(BlockBuilder& b)
{
    const Chamber chamber(b, "p0");
    const Expr p = chamber.pressure();
    const Expr precharge = notNegative(b, "precharge");
    const Expr size = positive(b, "volume");
    const Expr exponent = b.param("exponent");
    b.require(exponent >= 1, "exponent must be at least 1");
    const Expr isCharged = p > precharge;
    const Expr gasPressure = select(isCharged, p, precharge) + atmosphere;
    const Expr gas = size * pow((precharge + atmosphere) / gasPressure, 1 / exponent);
    // The gas yields as much as this volume of fluid would.
    const Expr cushion = select(isCharged, b.param("bulk") * gas / (exponent * gasPressure), 0);
    chamber.fill(signedSum(b), positive(b, "dead_volume") + cushion);
    b.output("p", p);
    b.output("stored", size - gas);
}

void junction(BlockBuilder& b)
{
    // A typical valve's resistance, in Pa·s/m³, which makes the imbalance about as large as the error in p.
    constexpr double resistance = 1e10;
    // The unknown is the absolute pressure, which has a size to judge rounding by even while p is 0.
    b.output("p", b.unknown(resistance * signedSum(b)) - atmosphere);
}

} // namespace

std::vector<BlockType> hydraulicNodes()
{
    const ParamSpec p0 = quantity("p0", 0, "Pa", "Pressure at the start");
    return {
        {.name = "Tank",
         .summary = "A reservoir: p = pressure + density·g·level. Given an area, it takes flows, and its level follows "
                    "them.",
         .params = {quantity("pressure", 0, "Pa", "Pressure above the fluid, measured from the atmosphere's"),
                    quantity("level", 0, "m", "Height of the fluid above the outlet, at the start"),
                    quantity("area", {}, "m²", "Area of the surface; without it the level never changes"), signsParam(),
                    densityParam()},
         .ports = tankPorts,
         .equations = tank},
        {.name = "Volume",
         .summary = "Compressible fluid in a closed space: p′ = bulk/volume·Σq. At the vapour pressure a cavity opens, "
                    "which must fill before p rises again.",
         .params = {signsParam(), quantity("volume", 1e-3, "m³", "Size of the space"), p0, bulkParam(), vapourParam()},
         .ports = flowsTo({"p"}),
         .equations = volume},
        {.name = "Accumulator",
         .summary = "Stores fluid against a gas, whose absolute pressure times its volume^exponent is constant. Below "
                    "the precharge it is empty, and acts as a Volume of dead_volume.",
         .params = {signsParam(), quantity("volume", 2e-3, "m³", "Volume of the gas while it holds no fluid"),
                    quantity("precharge", 5e6, "Pa", "Pressure of the gas while it holds no fluid"),
                    quantity("exponent", 1.4, "", "1 for slow changes, 1.4 for fast ones"),
                    quantity("dead_volume", 2e-4, "m³", "Fluid in its port and the lines to it"), p0, bulkParam(),
                    vapourParam()},
         .ports = flowsTo({"p", "stored"}),
         .equations = accumulator},
        {.name = "Junction",
         .summary =
             "A meeting of lines that holds no fluid: p is the pressure at which the flows sum to 0. At least one "
             "of them must depend directly on p.",
         .params = {signsParam()},
         .ports = flowsTo({"p"}),
         .equations = junction},
    };
}

} // namespace understudy
