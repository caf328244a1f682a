#pragma once

#include "blocks/circuit/cards.h"

namespace understudy {

/// What the first card of a `.subckt` tells.
struct SubcircuitHead {
    std::string name;
    std::vector<std::string> pins;
    std::vector<std::pair<std::string, std::string>> defaults;
    bool isPart = false; ///< Another subcircuit of the file uses it.
};

/// The subcircuits at the top level of a netlist, in its order. Throws Error if it is unreadable.
std::vector<SubcircuitHead> listSubcircuits(const std::filesystem::path& file);

struct PinRoles {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
    std::vector<std::pair<std::string, double>> supplies;
};

/// A first guess from the pins' names, for the user to correct. If no name suggests an output, the last signal is one.
PinRoles guessRoles(const std::vector<std::string>& pins);

} // namespace understudy
