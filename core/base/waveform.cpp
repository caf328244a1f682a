#include "core/base/waveform.h"

#include "core/base/instant.h"

#include <algorithm>

namespace understudy {

Waveform Waveform::throughPoints(std::span<const double> times, std::span<const double> values)
{
    Waveform waveform;
    bool jumped = false;
    for (std::size_t i = 0; i + 1 < times.size(); ++i) {
        if (times[i + 1] == times[i]) {
            jumped = jumped || values[i + 1] != values[i];
            continue;
        }
        const Segment line{times[i], {values[i], (values[i + 1] - values[i]) / (times[i + 1] - times[i])}};
        if (waveform.empty())
            waveform.append(line, times[i + 1]);
        else if (jumped || line.c[1] != waveform.m_segments.back().c[1])
            waveform.appendAfterCorner(line, times[i + 1]);
        else
            waveform.m_end = times[i + 1];
        jumped = false;
    }
    if (times.empty())
        return waveform;
    if (waveform.empty())
        waveform.append({times.back(), {values.back()}}, times.back());
    else if (jumped)
        waveform.appendAfterCorner({times.back(), {values.back()}}, times.back());
    return waveform;
}

void Waveform::appendCubic(double t0, double y0, double slope0, double t1, double y1, double slope1)
{
    const double rate = 1 / (t1 - t0);
    const double chord = (y1 - y0) * rate;
    append({t0, {y0, slope0, (3 * chord - 2 * slope0 - slope1) * rate, (slope0 + slope1 - 2 * chord) * rate * rate}},
           t1);
}

void Waveform::dropBefore(double time)
{
    if (empty())
        return;
    const std::size_t count = segmentAt(time);
    m_segments.erase(m_segments.begin(), m_segments.begin() + static_cast<std::ptrdiff_t>(count));
    m_droppedCorners += std::erase_if(m_corners, [count](std::size_t corner) { return corner < count; });
    for (std::size_t& corner : m_corners)
        corner -= count;
}

void Waveform::truncate(std::size_t segments, double end)
{
    m_segments.resize(segments);
    while (!m_corners.empty() && m_corners.back() >= segments)
        m_corners.pop_back();
    m_end = end;
}

std::size_t Waveform::segmentAt(double t) const
{
    const auto next = std::upper_bound(m_segments.begin() + 1, m_segments.end(), t,
                                       [](double time, const Segment& segment) { return time < segment.start; });
    return static_cast<std::size_t>(next - m_segments.begin()) - 1;
}

double Waveform::before(double t) const
{
    std::size_t i = segmentAt(t);
    while (i > 0 && m_segments[i].start >= t)
        --i;
    return m_segments[i].at(t);
}

void Waveform::sample(std::span<const double> times, std::span<double> values) const
{
    std::size_t k = 0;
    for (std::size_t i = times.empty() ? 0 : segmentAt(times[0]); k < times.size(); ++i) {
        const Segment segment = m_segments[i];
        const double limit = i + 1 < m_segments.size() ? endOf(i) - instantWidth(endOf(i)) : INFINITY;
        for (; k < times.size() && times[k] < limit; ++k)
            values[k] = segment.at(times[k]);
    }
}

} // namespace understudy
