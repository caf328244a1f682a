#pragma once

#include "core/diagram/block_type.h"

namespace understudy {

/// The manual's page of all blocks, as Markdown, made from their declarations.
std::string blockReference(const Registry& registry);

} // namespace understudy
