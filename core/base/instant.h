#pragma once

#include <cmath>

namespace understudy {

/// Times that differ by no more than this are one instant, as 3 × 0.1 and 0.3 are.
inline double instantWidth(double time)
{
    return 0x1p-47 * std::abs(time);
}

} // namespace understudy
