#pragma once

#include "core/diagram/block_type.h"

namespace understudy {

/// A user's own `.subckt`, simulated by ngspice.
BlockType spiceBlock();

} // namespace understudy
