#pragma once

#include "core/diagram/diagram.h"

// A new surrogate waits in the user's data folder, so that training needs no dialog and no writable diagram.
// Saving a diagram that uses it gives the diagram a copy of its own.

namespace understudy {

/// What a swapped block or a Surrogate block runs, as written. Empty for any other block.
std::string surrogateFileOf(const Block& block);

/// Whether a block runs this surrogate, here or in a subsystem that has no file of its own.
bool usesSurrogate(const Diagram& diagram, const std::filesystem::path& surrogate);

/// Whether a block is swapped, at any depth.
bool holdsSwap(const Diagram& diagram, const class Registry& registry);

bool isWaiting(const std::filesystem::path& surrogate);

/// As relocate(). Absolute paths that lead into the new folder become relative too, so that it can be moved as a whole.
void relocateProject(Diagram& diagram, const std::filesystem::path& file, const class Registry& registry);

/// Copies the diagram's waiting surrogates beside its file, and points its blocks at the copies.
/// A file with other content is never overwritten. Throws Error.
void copySurrogatesBeside(Diagram& diagram);

} // namespace understudy
