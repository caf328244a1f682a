#pragma once

#include "core/diagram/block_type.h"

namespace understudy::edits {

/// Renames one of the diagram's parameters in its place, and in each expression that uses it.
/// Throws Error if the name is taken or not allowed, or would mean something else in one of those expressions.
void renameParameter(Diagram& diagram, const std::string& from, const std::string& to, const Registry& registry);
/// The same inside a Subsystem that holds its diagram, and among the parameters that it sets.
void renameParameter(Block& subsystem, const std::string& from, const std::string& to, const Registry& registry);

} // namespace understudy::edits
