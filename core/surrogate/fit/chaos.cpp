#include "core/surrogate/fit/chaos.h"

#include "core/surrogate/fit/excitation.h"
#include "core/surrogate/step/guarded_network.h"

namespace understudy {
namespace {

/// Scaled towards 0, and not shifted, so that a level of 0 stays on its side of a threshold there.
Waveform nudged(const Waveform& input)
{
    const Interval range = rangeOf(input);
    const double size = std::max(-range.low, range.high);
    const double gain = 1 - chaosNudge * (range.width() > 0 ? std::min(1.0, range.width() / size) : 1);
    Waveform scaled;
    for (std::size_t i = 0; i < input.segments().size(); ++i) {
        Waveform::Segment segment = input.segments()[i];
        for (double& coefficient : segment.c)
            coefficient *= gain;
        if (std::ranges::binary_search(input.corners(), i))
            scaled.appendAfterCorner(segment, input.end());
        else
            scaled.append(segment, input.end());
    }
    return scaled;
}

} // namespace

double changeAfterNudge(const Record& seen, const std::function<void(Record&)>& oracle)
{
    constexpr double mostHolds = 40;
    if (seen.inputs.empty())
        return 0;
    const Excitation excitation(seen);
    if (excitation.wordTime())
        return 0;
    Record again = seen;
    again.outputs.clear();
    again.stop = std::min(seen.stop, seen.start + mostHolds * excitation.holdTime());
    std::ranges::transform(seen.inputs, again.inputs.begin(), nudged);
    oracle(again);
    double change = 0;
    for (std::size_t o = 0; o < seen.outputs.size(); ++o) {
        const Interval range = rangeOf(seen.outputs[o]);
        // An output that all but stands still has no range to judge by.
        if (range.width() > 100 * chaosNudge * std::max(-range.low, range.high))
            change =
                std::max(change, std::sqrt(deviationOf(seen.outputs[o], again.outputs[o]).meanSquare) / range.width());
    }
    return change;
}

} // namespace understudy
