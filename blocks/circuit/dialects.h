#pragma once

#include "blocks/circuit/cards.h"

#include <functional>

namespace understudy {

/// What a card can see from where it stands. Each gives null for a name that is not defined.
struct Definitions {
    std::function<const Card*(const std::string& name)> model;
    std::function<const Card*(const std::string& name)> function;
};

/// A PSpice, LTspice or HSPICE card as the cards, one or several or none, that mean the same to ngspice.
///
/// ngspice's own PSpice and LTspice modes would not do: they make exp() linear above 14, mistake the signs of pwr()
/// and pwrs(), round the corners of tables, and exclude the mode that a PDK's size bins need.
std::vector<std::string> translate(const Card& card, const Definitions& visible);

} // namespace understudy
