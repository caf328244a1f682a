#pragma once

#include "core/compile/equations.h"

namespace understudy {

struct SystemRequest {
    std::vector<Equations::Labelled> results;
    std::vector<Equations::Labelled> shown;
    int traced = 0; ///< So many of the first of `shown` are followed between samples, as the results are.
    /// Whether it holds every state and check of the diagram, or only those that its results depend on.
    bool whole = true;
    bool nativeCode = true;
    DecisionLog* choices = nullptr; ///< Of the methods of its products.
};

/// `rawSize` is the graph's size after the blocks have built their equations.
System buildSystem(const Equations& equations, const Netlist& netlist, NodeId rawSize, const SystemRequest& request);

} // namespace understudy
