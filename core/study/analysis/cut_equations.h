#pragma once

#include "core/compile/equations.h"
#include "core/study/analysis/slopes.h"

namespace understudy {

/// A diagram's equations with each Quantity as a state whose derivative is its F, so that the Jacobian holds all
/// slopes.
struct CutEquations {
    Equations equations;              ///< They share the graph of those that they were made from.
    std::vector<Quantity> quantities; ///< One for each state; the diagram's need not all be used.
    std::vector<NodeId> originals;    ///< What each one stands for in the uncut equations.
    std::vector<NodeId> delays;       ///< Its length, for each that is a delay; otherwise noNode.
};

CutEquations cutOpen(const Equations& equations, const Netlist& netlist);

} // namespace understudy
