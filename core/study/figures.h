#pragma once

#include "core/base/table.h"
#include "core/surrogate/surrogate.h"

#include <functional>

namespace understudy {

/// `count` times over the record's span, both ends included.
std::vector<double> evenTimes(const Record& record, std::int64_t count);

Table sampledTable(std::span<const Waveform> signals, const std::vector<std::string>& names, std::vector<double> times);

/// The paper's Figure 1: the network's states and units under the record's inputs, as far as it gets.
Table reservoirResponses(const Network& network, const Record& record);
/// The same for any surrogate. A replay shows its features.
Table reservoirResponses(const Surrogate& surrogate, const Record& record);

/// The seconds that `run` returns: the least of three means, each over calls that fill 20 ms. The least of single calls
/// would flatter a short run on a busy machine, because only a short run can slip between interruptions.
double leastSeconds(const std::function<double()>& run);

} // namespace understudy
