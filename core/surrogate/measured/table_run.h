#pragma once

#include "core/surrogate/fit/record.h"
#include "core/surrogate/measured/measurements.h"

namespace understudy {

/// A state beyond these has run away, and would only slow the steps down.
inline constexpr Interval saneStates{-1e3, 1e3};

/// The inputs of these rows, as a network reads them.
Record recordOf(const Measurement& measurement, RowSpan rows);

/// The value of a signal at each of these rows. Of two rows with one time, the first is before the jump.
std::vector<double> valuesAtRows(const Waveform& signal, std::span<const double> times);

/// A run that is to begin at `row`.
struct TableStart {
    Network network;
    std::size_t row = 0;
};

/// Gives the network the state that best explains the outputs of the first `count` rows, of which it reads the last
/// few hundred that matter, and starts it at their end. With no rows, it starts as it does in a diagram.
TableStart startFromRows(const Network& network, const Measurement& measurement, std::size_t count,
                         const Progress& progress);

} // namespace understudy
