#pragma once

#include "core/surrogate/step/network.h"

namespace understudy {

/// One network that runs all `members` side by side, and whose outputs are their mean. They have the same frame and
/// size, and each has a read-out unless it is alone.
Network meanOf(const std::vector<Network>& members);

/// The reverse. A network that is no such mean is its own only member.
std::vector<Network> membersOf(const Network& mean);

} // namespace understudy
