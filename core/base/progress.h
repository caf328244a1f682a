#pragma once

#include "core/base/error.h"

#include <functional>
#include <stop_token>
#include <string>

namespace understudy {

/// A long job's link to whoever started it. The callbacks may be empty, and may be called from any thread.
struct Progress {
    std::stop_token stop;
    std::function<void(double fraction, const std::string& stage)> onProgress;
    std::function<void(const std::string& message)> onWarning;
    std::function<void(double secondsLeft)> onEstimate; ///< Only from jobs that can tell.

    void throwIfCancelled() const
    {
        if (stop.stop_requested())
            throw Error({}, "cancelled", Error::Kind::Cancelled);
    }

    /// Also throws if the job was cancelled.
    void report(double fraction, const std::string& stage) const
    {
        throwIfCancelled();
        if (onProgress)
            onProgress(fraction, stage);
    }

    void warn(const std::string& message) const
    {
        if (onWarning)
            onWarning(message);
    }
};

} // namespace understudy
