#pragma once

#include "app/verb.h"

namespace understudy {

/// Runs the verb that the arguments name, or else `openWindow` on the diagram that they name, if any.
/// Returns the exit status.
int runCommandLine(int argc, char** argv, const std::vector<Verb>& verbs,
                   const std::function<int(const std::filesystem::path&)>& openWindow);

} // namespace understudy
