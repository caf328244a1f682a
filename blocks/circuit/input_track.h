#pragma once

#include "core/base/waveform.h"

#include <deque>

namespace understudy {

/// The shortest times that ngspice can resolve in a run: its least step is a fixed share of the run, and under about
/// a femtosecond rounding errors swamp the capacitors' currents.
struct TimeGrain {
    TimeGrain(double runLength, double circuitEdge);

    double edge;     ///< The ramp that stands for a jump.
    double shortest; ///< Segments and stretches shorter than this are passed over.
};

/// One input of a circuit in the form that ngspice needs: a continuous function of time, the corners to land on,
/// and steps short enough that nothing happens unseen between two points.
class InputTrack {
public:
    /// `tolerance` is a share of the input's own range, which counts as `supply` at most.
    InputTrack(double initial, const TimeGrain& grain, double supply, double tolerance);

    /// Replaces what it holds by the next stretch, which `segments` cover. Throws Error for a pulse that is too short.
    void extend(std::span<const Waveform::Segment> segments, double until);

    double at(double time) const { return m_signal.at(time); }
    /// The first corner after `time`, which never decreases from call to call, or infinity.
    double cornerAfter(double time);
    /// `step`, or less if the input is not nearly straight over it.
    double limitStep(double time, double step) const;

private:
    double range() const;
    void add(const Waveform::Segment& segment, double end);
    void append(const Waveform::Segment& segment, double end);
    bool isStraight(double from, double to) const;

    TimeGrain m_grain;
    double m_supply;
    double m_tolerance;
    double m_lowest;
    double m_highest;

    Waveform m_signal;
    std::deque<double> m_corners;
    // The last segment, at its end.
    double m_end = 0;
    double m_value;
    double m_slope = 0;
    double m_length = 0;
};

} // namespace understudy
