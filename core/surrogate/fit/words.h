#pragma once

#include "core/surrogate/fit/random.h"

#include <vector>

namespace understudy {

/// The levels of several two-level inputs at one moment: true for high. Bit 0 is the first of those inputs.
using Word = std::vector<bool>;

/// Mostly random words, and among them the changes that random ones seldom hold, though they are the hardest for
/// logic: long carries, single bits, all bits at once, and both ends of the range.
std::vector<Word> drawWords(std::size_t bits, std::size_t count, Random& random);

} // namespace understudy
