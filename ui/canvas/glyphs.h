#pragma once

#include <QPainterPath>

#include <string_view>

namespace understudy {

/// The line drawing of a common block type, fitted into `box`. It is empty for the other types.
QPainterPath glyphOf(std::string_view type, const QRectF& box);

} // namespace understudy
