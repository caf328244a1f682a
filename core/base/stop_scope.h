#pragma once

#include <stop_token>

namespace understudy {

/// While it lives, long work on this thread that has no Progress to ask, such as compiling, heeds `stop` too.
class StopScope {
public:
    explicit StopScope(std::stop_token stop);
    ~StopScope();
    StopScope(const StopScope&) = delete;
    StopScope& operator=(const StopScope&) = delete;

    /// Throws as Progress::throwIfCancelled() does. It is cheap enough for inner loops.
    static void check();

private:
    std::stop_token m_stop;
    const StopScope* m_outer;
};

} // namespace understudy
