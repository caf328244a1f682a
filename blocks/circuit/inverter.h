#pragma once

#include "blocks/circuit/circuit.h"
#include "blocks/circuit/cmos_process.h"

namespace understudy {

struct InverterSizes {
    double wn = 1; ///< µm
    double wp = 2; ///< µm
    double cload = 10e-12;
    double vdd = 1.8;
};

/// A CMOS inverter from `u` to `y`, with a capacitor at its output.
Circuit inverterCircuit(const CmosProcess& process, const InverterSizes& sizes);

} // namespace understudy
