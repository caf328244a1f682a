#pragma once

#include "core/schedule/stepper.h"
#include "core/surrogate/step/free_run.h"
#include "core/surrogate/step/pace.h"

#include <string>

namespace understudy {

/// What a surrogate was shown to handle.
struct Envelope {
    std::vector<Interval> inputs; ///< In their own units.
    std::vector<Interval> states;
    /// How far each output may be from the twin's, in its own unit.
    std::vector<double> disagreement;
    std::vector<PaceLimit> paces; ///< For the first so many inputs.
    double longestRun = unlimited;
    std::vector<Interval> outputs; ///< Empty unless the states may range widely, as those of a mean of models do.
    bool operator==(const Envelope&) const = default;
};

/// All that is needed to run a surrogate.
struct GuardedNetwork {
    std::vector<std::string> inputNames;
    std::vector<std::string> outputNames;
    Network network;
    /// Of the same kind, from other runs and other random numbers. Where the two differ, neither has been taught.
    Network twin;
    Envelope envelope;
    bool operator==(const GuardedNetwork&) const = default;

    // The causes of an Error::Kind::OutsideEnvelope, with `value` as the input's or the difference.
    std::string inputOutside(std::size_t input, const std::string& value) const;
    std::string outputOutside(std::size_t output) const;
    std::string paceOutside(std::size_t input, PaceLimit::Breach breach, const std::string& value) const;
    std::string runTooLong() const;
    std::string stateOutside() const;
    std::string twinDiffers(std::size_t output, const std::string& value) const;
};

/// The twin is only compared, so it may be solved more coarsely.
inline constexpr float twinLooseness = 8;

/// Unless it may `extrapolate`, its steppers throw Error::Kind::OutsideEnvelope.
std::shared_ptr<const SelfSteppingBlock> selfSteppingSurrogate(std::shared_ptr<const GuardedNetwork> guarded,
                                                               bool extrapolate);

/// Takes the meter along the input from one time to another, or until it finds a fault.
void follow(const Waveform& input, double from, double to, PaceMeter& meter);

/// The least and the largest value of a waveform.
Interval rangeOf(const Waveform& waveform);

} // namespace understudy
