#pragma once

#include "core/study/analysis/operating_point.h"

namespace understudy {

/// Moves the point to where nothing changes any more. It prefers the place that the diagram would reach by itself, and
/// keeps what the equations conserve. Throws Error if it finds none.
void settle(OperatingPoint& point, const Progress& progress);

} // namespace understudy
