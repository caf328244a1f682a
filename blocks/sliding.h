#pragma once

#include "core/compile/block_builder.h"

namespace understudy {

/// A mass, or a moment of inertia, that sticks and slips.
struct Slider {
    Expr mass;
    Expr coulomb;
    Expr breakaway;
    Expr viscous;
    Expr mayAdvance = 1; ///< Whether it can break loose forwards,
    Expr mayRetreat = 1; ///< and backwards.
};

/// From the block's parameters `coulomb`, `static` and `viscous`, and the one that `mass` names.
Slider sliderOf(BlockBuilder& b, const std::string& mass);

/// Gives the state `v`, which starts at `v0`, its equations. Returns which way it slides: 1, −1, or 0 while it sticks.
Expr slide(BlockBuilder& b, const Slider& slider, const Variable& v, Expr v0, Expr force);

} // namespace understudy
