#include "blocks/hydraulic/fluid.h"

#include <numbers>

namespace understudy {

ParamSpec quantity(const std::string& name, Value value, const std::string& unit, const std::string& help)
{
    return {name, std::move(value), help, ParamKind::Number, unit};
}

ParamSpec densityParam()
{
    return quantity("density", 870, "kg/m³", "Density of the fluid");
}

ParamSpec bulkParam()
{
    return quantity("bulk", 1.4e9, "Pa", "Bulk modulus of the fluid and its walls together");
}

ParamSpec vapourParam()
{
    return quantity("vapour", -1e5, "Pa", "Pressure at which a cavity opens");
}

ParamSpec laminarParam()
{
    return quantity("laminar", 1e4, "Pa", "Pressure drop below which the flow turns laminar");
}

ParamSpec leakageParam(const std::string& where)
{
    return quantity("leakage", 1e-15, "m³/(s·Pa)", "Flow " + where + ", for each pascal across it");
}

Expr positive(BlockBuilder& b, const std::string& name)
{
    b.require(b.param(name) > 0, name + " must be greater than 0");
    return b.param(name);
}

Expr notNegative(BlockBuilder& b, const std::string& name)
{
    b.require(b.param(name) >= 0, name + " must not be negative");
    return b.param(name);
}

Expr circleArea(Expr diameter)
{
    return std::numbers::pi / 4 * diameter * diameter;
}

Expr pressureDrop(const BlockBuilder& b)
{
    return b.input("pa") - b.input("pb");
}

Chamber::Chamber(BlockBuilder& b, const std::string& initial)
    : m_builder(b), m_unbroken(b.state(b.param(initial), atmosphere)),
      m_pressure(max(m_unbroken.value, b.param("vapour")))
{
    b.require(b.param("vapour") >= -atmosphere, "vapour must not be below a vacuum, which is -101325");
    b.require(b.param(initial) >= b.param("vapour"), initial + " must not be below vapour");
}

void Chamber::fill(Expr inflow, Expr volume, Expr growth) const
{
    // The cavity's size is tension·volume/bulk, and the second term keeps it from growing with the space twice over.
    const Expr tension = m_pressure - m_unbroken.value;
    m_builder.derivative(m_unbroken, (positive(m_builder, "bulk") * (inflow - growth) + tension * growth) / volume);
}

} // namespace understudy
