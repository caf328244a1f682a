#pragma once

#include "core/compile/equations.h"

namespace understudy {

/// The part of the equations that some expressions depend on, at any time.
struct Cone {
    std::vector<int> states; ///< Ascending, as are the next three.
    std::vector<int> memories;
    std::vector<int> feeds;
    std::vector<int> lockStep;
    std::vector<NodeId> watchedModes; ///< Those whose changes must be located.
    std::vector<bool> contains;       ///< By node.
};

Cone coneOf(const Equations& equations, std::span<const NodeId> roots);

} // namespace understudy
