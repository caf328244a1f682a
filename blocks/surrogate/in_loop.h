#pragma once

#include "core/compile/block_builder.h"
#include "core/surrogate/step/guarded_network.h"

namespace understudy {

/// Adds a surrogate's equations, and the watch on its envelope, to the diagram's own system. Returns its outputs.
std::vector<Expr> buildInLoop(BlockBuilder& b, const GuardedNetwork& guarded, const std::vector<Expr>& inputs,
                              bool extrapolate);

} // namespace understudy
