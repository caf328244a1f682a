#pragma once

#include <filesystem>

namespace understudy {

class DiagramScene;

enum class DrawingFormat { Svg, Pdf };

/// Writes the open level as a vector drawing, cut to its size.
/// It shows no grid, selection or probes. After an Error the old file is untouched.
void exportDiagram(DiagramScene& scene, const std::filesystem::path& file, DrawingFormat format);

} // namespace understudy
