#pragma once

#include "core/surrogate/fit/candidates.h"

namespace understudy {

/// fitRefined(), but with a start of its own where the lesson holds nothing but words, and the output follows a
/// weighted sum of their bits. A random start would need many times the runs to find that structure.
Network fitRefinedOrWords(const Lesson& lesson, Random random);

} // namespace understudy
