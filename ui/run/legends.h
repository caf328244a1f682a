#pragma once

#include "core/diagram/block_type.h"
#include "ui/run/traces.h"

namespace understudy {

/// Gives each pane its title, and calls each signal by its name or else after its source: a legend that reads `plant`
/// says more than one that reads `u2`.
void writeLegends(std::vector<Pane>& panes, const Diagram& diagram, const Registry& registry);

} // namespace understudy
