#pragma once

namespace understudy {

/// What a system's parts cost, counted from their operations in units of about a nanosecond.
struct OdeCosts {
    int size = 1;
    double derivative = 0;
    double entries = 0; ///< Roughly how many ∂f/∂x has.
    double probes = 0;  ///< One look at what is watched within each step: guards and the inputs of delays.
    double instant = 0;
};

} // namespace understudy
