#pragma once

#include "ui/plots/plot.h"

#include <span>

namespace understudy {

/// The amplitudes in the part of a curve that lies within `stretch`, against their frequencies, in one column.
/// A sine peaks at its amplitude, and the row of frequency zero holds the size of the mean.
/// The table has no rows if the stretch holds too few points, or one that is not finite.
Table spectrumOf(std::span<const double> times, std::span<const double> values, Range stretch);

} // namespace understudy
