#pragma once

#include "core/diagram/diagram.h"

namespace understudy {

inline constexpr int diagramFormat = 1;
inline constexpr std::size_t largestDiagramFile = 256 << 20;

/// Throws Error, naming the file and the place. Unknown block types and wrong values are left to the compiler.
Diagram readDiagram(const std::filesystem::path& file);
Diagram parseDiagram(std::string_view text, const std::filesystem::path& file = {});
Diagram diagramFrom(const Value& json);

/// The file's text: a stable order, and one block, wire or note a line.
std::string formatDiagram(const Diagram& diagram);
/// Saves atomically: after an Error the old file is untouched.
void writeDiagram(const Diagram& diagram, const std::filesystem::path& file);

/// Gives the diagram a new file, and rewrites the relative paths in it so that they lead where they did.
void relocate(Diagram& diagram, const std::filesystem::path& file, const class Registry& registry);

} // namespace understudy
