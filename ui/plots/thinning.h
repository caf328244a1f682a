#pragma once

#include "ui/plots/plot.h"

#include <QList>
#include <QPointF>

#include <span>

namespace understudy {

/// The points that draw the part of a curve within `shown` across so many pixels: the lowest and highest of each
/// pixel, so that no spike is lost, and the neighbours just outside. `x` never decreases.
QList<QPointF> thinned(std::span<const double> x, std::span<const double> y, Range shown, int pixels);

/// A round step (1, 2 or 5 times a power of ten) that divides `width` into at most so many parts.
double roundStep(double width, int parts);

} // namespace understudy
