#include "blocks/circuit/input_track.h"

#include "core/base/error.h"
#include "core/base/instant.h"
#include "core/base/text.h"

#include <algorithm>

namespace understudy {
namespace {

using Segment = Waveform::Segment;

/// No transistor answers to less than this many seconds.
constexpr double unfelt = 1e-13;

/// The same polynomial, about another start.
Segment startingAt(Segment segment, double start)
{
    const double shift = start - segment.start;
    for (std::size_t done = 0; done + 1 < segment.c.size(); ++done) {
        for (std::size_t k = segment.c.size() - 1; k > done; --k)
            segment.c[k - 1] += shift * segment.c[k];
    }
    segment.start = start;
    return segment;
}

/// Five points fix a quartic, so it cannot stray far from them.
std::array<double, 5> probesOver(double from, double to)
{
    const double length = to - from;
    return {from, from + 0.15 * length, from + 0.5 * length, from + 0.85 * length, to};
}

} // namespace

TimeGrain::TimeGrain(double runLength, double circuitEdge)
    : edge(std::max(1e-9 * runLength, std::min(circuitEdge, 1e-3 * runLength))),
      shortest(std::max(1e-11 * runLength, std::min(unfelt / 10, 1e-6 * runLength)))
{
}

InputTrack::InputTrack(double initial, const TimeGrain& grain, double supply, double tolerance)
    : m_grain(grain), m_supply(supply), m_tolerance(tolerance), m_lowest(initial), m_highest(initial), m_value(initial)
{
    m_signal.append({0, {initial}}, 0);
}

double InputTrack::range() const
{
    return std::clamp(m_highest - m_lowest, 1e-3 * m_supply, m_supply);
}

void InputTrack::extend(std::span<const Segment> segments, double until)
{
    const auto endOf = [&](std::size_t i) { return i + 1 < segments.size() ? segments[i + 1].start : until; };
    for (std::size_t i = 0; i < segments.size(); ++i) {
        for (const double time : probesOver(std::max(segments[i].start, m_end), endOf(i))) {
            const double value = segments[i].at(time);
            if (!std::isfinite(value))
                throw Error("an input is not a finite number");
            m_lowest = std::min(m_lowest, value);
            m_highest = std::max(m_highest, value);
        }
    }

    m_signal = {};
    double lowestPassed = m_value;
    double highestPassed = m_value;
    for (std::size_t i = 0; i < segments.size(); ++i) {
        const double next = segments[i].at(std::max(segments[i].start, m_end));
        if (endOf(i) - m_end < m_grain.shortest) {
            if (endOf(i) - segments[i].start > std::max(unfelt, instantWidth(until))) {
                lowestPassed = std::min(lowestPassed, next);
                highestPassed = std::max(highestPassed, next);
            }
            continue;
        }
        if (std::max(highestPassed - std::max(m_value, next), std::min(m_value, next) - lowestPassed) > range() / 10)
            throw Error("an input has a pulse shorter than " + roundedText(m_grain.shortest, 3) +
                        " s, which ngspice cannot resolve in a run of this length; shorten the run");
        // A segment that follows a passed-over one only counts from its own start.
        Segment segment = segments[i].start > m_end ? segments[i] : startingAt(segments[i], m_end);
        segment.start = m_end;
        add(segment, endOf(i));
        lowestPassed = highestPassed = m_value;
    }
    m_end = until;
}

/// A charge cannot jump, so a jump becomes a ramp. One within the tolerance is spread over the segment, at no cost.
void InputTrack::add(const Segment& segment, double end)
{
    const double jump = segment.c[0] - m_value;
    const double length = end - segment.start;
    const double ramp = std::max(m_grain.shortest, std::min(m_grain.edge, length / 100));
    const bool spread = std::abs(jump) <= m_tolerance * range() / 10 || length < 2 * ramp;
    Segment blended = segment;
    blended.c[0] = m_value;
    blended.c[1] += jump / (spread ? length : ramp);
    append(blended, spread ? end : segment.start + ramp);
    if (!spread)
        append(startingAt(segment, m_end), end);
}

void InputTrack::append(const Segment& segment, double end)
{
    const double length = end - segment.start;
    // Slighter bends, as between the rows of a smooth table, are left to limitStep().
    const double bend = std::abs(segment.c[1] - m_slope) * std::min(length, m_length);
    if (bend > 10 * m_tolerance * range() || length <= 2 * m_grain.edge || m_length <= 2 * m_grain.edge) {
        if (bend > 0.01 * m_tolerance * range())
            m_corners.push_back(segment.start);
    }
    m_signal.append(segment, end);
    m_end = end;
    m_value = segment.at(end);
    m_slope = segment.slopeAt(end);
    m_length = length;
}

double InputTrack::cornerAfter(double time)
{
    while (!m_corners.empty() && m_corners.front() <= time)
        m_corners.pop_front();
    return m_corners.empty() ? INFINITY : m_corners.front();
}

double InputTrack::limitStep(double time, double step) const
{
    while (step > m_grain.shortest && !isStraight(time, time + step))
        step *= 0.7;
    return step;
}

bool InputTrack::isStraight(double from, double to) const
{
    const double first = at(from);
    const double change = at(to) - first;
    // Along a ramp too, a circuit may switch and switch back.
    if (std::abs(change) > range() / 4)
        return false;
    const double slope = change / (to - from);
    const double allowed = m_tolerance * range();
    const std::vector<Segment>& segments = m_signal.segments();
    for (std::size_t i = m_signal.segmentAt(from); i < segments.size() && segments[i].start < to; ++i) {
        for (const double time : probesOver(std::max(from, segments[i].start), std::min(to, m_signal.endOf(i)))) {
            if (std::abs(segments[i].at(time) - first - slope * (time - from)) > allowed)
                return false;
        }
    }
    return true;
}

} // namespace understudy
