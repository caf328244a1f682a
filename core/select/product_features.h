#pragma once

#include <array>

namespace understudy {

using ProductFeatures = std::array<double, 5>;

/// In the order of productClass(). `entries` counts what is not 0.
ProductFeatures productFeatures(double rows, double columns, double entries);

} // namespace understudy
