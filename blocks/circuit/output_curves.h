#pragma once

#include "core/base/waveform.h"

namespace understudy {

/// Joins a circuit's time points by monotone cubics, so that no output overshoots between two of them.
class OutputCurves {
public:
    explicit OutputCurves(std::size_t outputs) : m_width(2 + outputs) {}

    /// Takes points as CircuitReply::Points lists them. Their times count from `origin`.
    void add(std::span<const double> points, double origin);
    /// Appends the segments that later points can no longer change.
    void flush(std::span<Waveform> outputs);
    /// Appends all segments. The last point is within rounding of `until`, or else its values are held until then.
    void finish(double until, std::span<Waveform> outputs);

    std::ptrdiff_t pointsIn(std::span<const double> points) const
    {
        return std::ssize(points) / static_cast<std::ptrdiff_t>(m_width);
    }
    double lastValue(std::size_t output) const { return value(count() - 1, output); }

private:
    std::size_t count() const { return m_points.size() / m_width; }
    double time(std::size_t point) const { return m_points[point * m_width]; }
    bool isCorner(std::size_t point) const { return m_points[point * m_width + 1] != 0; }
    double value(std::size_t point, std::size_t output) const { return m_points[point * m_width + 2 + output]; }

    void appendUpTo(std::size_t last, std::span<Waveform> outputs);
    void appendInterval(std::size_t point, std::size_t output, Waveform& waveform) const;

    std::size_t m_width;
    std::vector<double> m_points;
    std::size_t m_joined = 0; ///< The point at which the appended segments end.
};

} // namespace understudy
