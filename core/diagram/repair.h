#pragma once

#include "core/diagram/diagram.h"

namespace understudy {

struct Repairable {
    Diagram diagram;
    std::string notice; ///< What had to be changed. Empty if nothing was.
};

/// As readDiagram(), but for an editor, which knows blocks by name: where several have one name, the first keeps it
/// and its wires, and the others get new ones.
Repairable readForRepair(const std::filesystem::path& file);

} // namespace understudy
