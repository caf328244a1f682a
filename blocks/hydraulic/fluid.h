#pragma once

#include "core/compile/block_builder.h"

// What the hydraulic blocks share. Pressures are measured from the atmosphere's, and the defaults are a mineral oil's.

namespace understudy {

inline constexpr double atmosphere = 101325;

ParamSpec quantity(const std::string& name, Value value, const std::string& unit, const std::string& help);
ParamSpec densityParam();
ParamSpec bulkParam();
ParamSpec vapourParam();
ParamSpec laminarParam();
ParamSpec leakageParam(const std::string& where);

// Each gives a parameter, and refuses values that are not as its name says.
Expr positive(BlockBuilder& b, const std::string& name);
Expr notNegative(BlockBuilder& b, const std::string& name);

Expr circleArea(Expr diameter);
/// The input pa less the input pb.
Expr pressureDrop(const BlockBuilder& b);

/// Compressible fluid in a closed space. Where its pressure would fall below `vapour` a cavity opens instead, which
/// must fill again before the pressure rises.
class Chamber {
public:
    /// `initial` names the parameter with its pressure at the start.
    Chamber(BlockBuilder& b, const std::string& initial);

    Expr pressure() const { return m_pressure; }
    /// `growth` is the rate at which the space grows.
    void fill(Expr inflow, Expr volume, Expr growth = 0) const;

private:
    BlockBuilder& m_builder;
    Variable m_unbroken; ///< The pressure that the fluid would have if it could bear any tension.
    Expr m_pressure;
};

// The family's parts.
std::vector<BlockType> hydraulicNodes();
std::vector<BlockType> hydraulicPassages();
std::vector<BlockType> hydraulicMachines();

} // namespace understudy
