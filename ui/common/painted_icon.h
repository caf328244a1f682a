#pragma once

#include <QIcon>

#include <functional>

namespace understudy {

/// An icon that is drawn each time it is shown, so that it is sharp at any scale and follows the theme.
/// `draw` fills a rectangle of `size` at the origin.
QIcon paintedIcon(QSize size, std::function<void(QPainter&)> draw);

} // namespace understudy
