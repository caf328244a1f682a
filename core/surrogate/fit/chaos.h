#pragma once

#include "core/surrogate/fit/record.h"

#include <functional>

namespace understudy {

/// By how much the inputs are changed to test for chaos, as a share of their range.
inline constexpr double chaosNudge = 1e-4;

/// Runs the real block again with its inputs nudged. Returns the RMS change of the output that changes most, as a share
/// of its range: no model whose own errors exceed the nudge can do better. `seen` has its outputs.
/// A block without inputs, or one that takes digital words, is not tried, and gives 0.
double changeAfterNudge(const Record& seen, const std::function<void(Record&)>& oracle);

} // namespace understudy
