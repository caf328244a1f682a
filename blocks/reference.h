#pragma once

#include "core/diagram/block_type.h"

namespace understudy {

/// A type's summary, ports and parameters, as Markdown.
std::string blockEntry(const BlockType& type);

/// The manual's page of all blocks, as Markdown, made from their declarations.
std::string blockReference(const Registry& registry);

} // namespace understudy
