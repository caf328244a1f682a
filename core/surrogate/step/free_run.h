#pragma once

#include "core/base/progress.h"
#include "core/surrogate/step/integrator.h"

#include <limits>

namespace understudy {

/// Empty until something is included.
struct Interval {
    double low = std::numeric_limits<double>::infinity();
    double high = -std::numeric_limits<double>::infinity();

    void include(double value)
    {
        low = std::min(low, value);
        high = std::max(high, value);
    }
    void include(const Interval& other)
    {
        low = std::min(low, other.low);
        high = std::max(high, other.high);
    }
    bool holds(double value) const { return value >= low && value <= high; }
    double width() const { return high - low; }
    Interval widened(double margin) const { return {low - margin, high + margin}; }
    bool operator==(const Interval&) const = default;
};

/// A network that runs by itself from waveforms to waveforms.
class FreeRun {
public:
    enum class Outcome { Done, RanAway, LeftBounds };

    /// `network` outlives this object. `looseness` multiplies its tolerance.
    explicit FreeRun(const Network& network, float looseness = 1);

    Outcome start(double time, std::span<const double> inputs, std::span<double> outputs);
    /// Appends to `outputs` up to `until`, or only up to time() if it is not Done.
    Outcome advance(std::span<const Waveform> inputs, double until, std::span<Waveform> outputs,
                    const Progress& progress = {});

    /// Stops a run when a state leaves these, which outlive this object.
    void setBounds(std::span<const Interval> bounds) { m_bounds = bounds; }
    /// Counts a run that needs more trial steps as having run away.
    void setMostTrials(std::int64_t trials) { m_mostTrials = trials; }
    /// Widens these, which outlive this object, to hold each state that a run passes through.
    void noteStatesIn(std::span<Interval> visited) { m_visited = visited; }

    double time() const { return m_integrator->time(); }
    /// Of the run so far.
    double operations() const;

private:
    void readOut(const InputCursor& inputs, double time, float* y);
    void traceReadout(const InputCursor& inputs, double from, double to, int depth, std::span<Waveform> outputs);
    void append(int output, const std::array<float, 4>& cubic, double from, double to, Waveform& waveform) const;
    bool withinBounds();

    const Network& m_network;
    float m_tolerance;
    std::unique_ptr<Network> m_atPoint; ///< What the integrator solves, if the read-out is interpolated.
    std::unique_ptr<Integrator> m_integrator;
    std::vector<float> m_x;
    Weights m_points; ///< The outputs at five points of a stretch.
    std::span<const Interval> m_bounds;
    std::span<Interval> m_visited;
    std::int64_t m_mostTrials = std::numeric_limits<std::int64_t>::max();
};

} // namespace understudy
