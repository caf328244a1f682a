#pragma once

#include "blocks/circuit/circuit.h"
#include "blocks/circuit/cmos_process.h"

namespace understudy {

struct DacSizes {
    static constexpr int mostBits = 10; ///< Each bit doubles the circuit, and ten make 4,132 transistors.

    int bits = 7;
    double cload = 1e-12;
    double vdd = 1.8;
};

/// `b0`, the least significant, and so on.
std::vector<std::string> dacInputs(int bits);

/// A resistor string of 16 kΩ, and a binary tree of transmission gates that leads one of its taps to `y`.
/// It settles to vdd·code/2^bits.
Circuit dacCircuit(const CmosProcess& process, const DacSizes& sizes);

} // namespace understudy
