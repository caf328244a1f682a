#pragma once

#include "core/diagram/diagram.h"

#include <cstdint>

namespace understudy {

/// A diagram that the selector learns from, or is judged on.
struct Specimen {
    std::string name;   ///< As "hydraulic 17".
    std::string family; ///< hydraulic, mechanical, thermal, chemical or control.
    bool heldOut = false;
    Diagram diagram;
};

/// How many there are: 200 hydraulic circuits, and then the other families. Half of each family is held out.
int specimenCount();
/// Depends on its arguments alone.
Specimen makeSpecimen(int index, std::uint64_t seed);

} // namespace understudy
