#pragma once

#include "core/schedule/stepper.h"

#include <string>
#include <vector>

namespace understudy {

/// A netlist, and where signals enter and leave it. Names are in lower case.
struct Circuit {
    /// One card a line, without title, analysis or `.end`. ngspice runs commands that it finds in a netlist, so
    /// whatever comes from a file must have passed through readCards().
    std::string cards;
    std::vector<std::string> inputs;  ///< Nodes, each of which gets an ideal voltage source.
    std::vector<std::string> outputs; ///< Nodes, or `NAME#branch` for the current through a voltage source.
    double supply = 1;                ///< The size of its voltages, which bounds how finely the inputs are followed.
    double truncation = 0.015;        ///< ngspice's `trtol` at the default tolerance.
    double edge = 1e-12; ///< A ramp so short that it acts as a jump. BSIM4 may fail to converge on shorter ones.
};

/// Gives the circuit for the values of a block's parameters. Several threads may call it at once.
using CircuitMaker = std::function<Circuit(std::span<const double> parameters)>;

/// A block that ngspice simulates. Each stepper has a worker process, which keeps the circuit loaded between runs.
std::shared_ptr<const SelfSteppingBlock> circuitBlock(CircuitMaker maker);

} // namespace understudy
