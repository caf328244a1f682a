#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace understudy {

/// A signal over a stretch of time, as polynomial segments that follow each other without gaps.
/// At a jump its value is the one after the jump. Outside its span, the nearest segment is extrapolated.
class Waveform {
public:
    /// c[0] + c[1]·s + … + c[4]·s⁴, with s = t − start.
    struct Segment {
        double start = 0;
        std::array<double, 5> c{};

        double at(double t) const
        {
            const double s = t - start;
            return c[0] + s * (c[1] + s * (c[2] + s * (c[3] + s * c[4])));
        }
        double slopeAt(double t) const
        {
            const double s = t - start;
            return c[1] + s * (2 * c[2] + s * (3 * c[3] + s * 4 * c[4]));
        }
    };

    /// Straight lines between points; two points with one time are a jump. Each change of slope is a corner.
    static Waveform throughPoints(std::span<const double> times, std::span<const double> values);

    /// Adds a segment that lasts until `end`. It starts at end(), unless it is the first.
    void append(const Segment& segment, double end)
    {
        m_segments.push_back(segment);
        m_end = end;
    }
    /// The same, for a segment that begins with a jump in value or slope. Solvers stop exactly at corners.
    void appendAfterCorner(const Segment& segment, double end)
    {
        m_corners.push_back(m_segments.size());
        append(segment, end);
    }
    /// Adds the cubic with the given values and slopes at its two ends.
    void appendCubic(double t0, double y0, double slope0, double t1, double y1, double slope1);

    /// Forgets the segments that end at or before `time`, but never the last one.
    void dropBefore(double time);
    /// Undoes appending: keeps the first `segments`, of which the last then lasts until `end`.
    void truncate(std::size_t segments, double end);
    void reserve(std::size_t segments) { m_segments.reserve(segments); }

    bool empty() const { return m_segments.empty(); }
    double start() const { return m_segments.front().start; }
    double end() const { return m_end; }
    const std::vector<Segment>& segments() const { return m_segments; }
    double endOf(std::size_t segment) const
    {
        return segment + 1 < m_segments.size() ? m_segments[segment + 1].start : m_end;
    }
    /// The segments that begin with a corner, in order.
    const std::vector<std::size_t>& corners() const { return m_corners; }
    /// How many corners dropBefore() has forgotten.
    std::size_t droppedCorners() const { return m_droppedCorners; }

    /// The last segment that starts at or before `t`, or the first one.
    std::size_t segmentAt(double t) const;
    double at(double t) const { return m_segments[segmentAt(t)].at(t); }
    /// The limit from the left.
    double before(double t) const;
    /// The values at `times`, which never decrease.
    void sample(std::span<const double> times, std::span<double> values) const;

private:
    std::vector<Segment> m_segments;
    std::vector<std::size_t> m_corners;
    std::size_t m_droppedCorners = 0;
    double m_end = 0;
};

} // namespace understudy
