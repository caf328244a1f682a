#pragma once

#include <ctime>

namespace understudy {

/// The processor time of this thread, which other work on the machine hardly changes.
inline double threadSeconds()
{
    timespec now{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

} // namespace understudy
