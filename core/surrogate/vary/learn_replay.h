#pragma once

#include "core/base/error.h"
#include "core/surrogate/learn.h"

namespace understudy {

/// learn() for a block without inputs, which gives a Replay. `settings.variation` has its span.
Learnt learnReplay(const Oracle& oracle, const LearnSettings& settings, const Place& place, const Progress& progress);

/// The outputs at a record's point, to be compared with the record's own.
std::vector<Waveform> predict(const Replay& replay, const Record& record);

/// The times between its start and stop at which some output has a corner, ascending.
std::vector<double> cornerTimes(const Record& record);

} // namespace understudy
