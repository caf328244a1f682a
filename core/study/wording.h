#pragma once

#include <string>
#include <vector>

namespace understudy {

struct Assessment;
struct GuardedNetwork;
struct TrainResult;

/// `12.5 ns` or `3.2 s`.
std::string durationText(double seconds);

/// The envelope's limits on the inputs' pace and on the length of a run, a line for each.
std::vector<std::string> timingInWords(const GuardedNetwork& guarded);

/// Which output is furthest off in the worst run, by how much and when.
std::string worstCaseInWords(const Assessment& assessment);

/// After how many runs like the diagram's the time saved equals that of training. Infinite if none is saved.
double paybackRuns(const TrainResult& result);
/// The same as a sentence.
std::string paybackInWords(const TrainResult& result);

/// What to say of a training that has this long to go; nothing if that is too short to mention.
std::string estimateInWords(double secondsLeft);

} // namespace understudy
