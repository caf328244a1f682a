#include "blocks/circuit/output_curves.h"

#include <algorithm>

namespace understudy {

void OutputCurves::add(std::span<const double> points, double origin)
{
    for (; points.size() >= m_width; points = points.subspan(m_width)) {
        const double at = origin + points[0];
        if (count() > 0 && at <= time(count() - 1))
            continue; // Far from time 0, neighbours may round to one time.
        m_points.push_back(at);
        m_points.insert(m_points.end(), points.begin() + 1, points.begin() + static_cast<std::ptrdiff_t>(m_width));
    }
}

void OutputCurves::flush(std::span<Waveform> outputs)
{
    if (count() > m_joined + 3)
        appendUpTo(count() - 3, outputs);
}

void OutputCurves::finish(double until, std::span<Waveform> outputs)
{
    if (count() == m_joined + 1) {
        if (until <= time(m_joined) && !outputs.empty() && !outputs[0].empty())
            return;
        for (std::size_t output = 0; output < outputs.size(); ++output)
            outputs[output].append({time(m_joined), {lastValue(output)}}, until);
    }
    while (count() > m_joined + 2 && time(count() - 2) >= until)
        m_points.resize(m_points.size() - m_width);
    m_points[(count() - 1) * m_width] = until;
    appendUpTo(count() - 1, outputs);
}

void OutputCurves::appendUpTo(std::size_t last, std::span<Waveform> outputs)
{
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        for (std::size_t point = m_joined; point < last; ++point)
            appendInterval(point, output, outputs[output]);
    }
    m_joined = std::min<std::size_t>(last, 1);
    m_points.erase(m_points.begin(), m_points.begin() + static_cast<std::ptrdiff_t>((last - m_joined) * m_width));
}

void OutputCurves::appendInterval(std::size_t point, std::size_t output, Waveform& waveform) const
{
    const auto chordFrom = [&](std::size_t i) {
        return (value(i + 1, output) - value(i, output)) / (time(i + 1) - time(i));
    };
    const double chord = chordFrom(point);
    const double length = time(point + 1) - time(point);

    // Each end takes its slope from the parabola through its neighbour, or else from the other end's parabola.
    const bool hasBefore = point > 0 && !isCorner(point);
    const bool hasAfter = point + 2 < count() && !isCorner(point + 1);
    double before = hasBefore ? (chord - chordFrom(point - 1)) / (time(point + 1) - time(point - 1)) : 0;
    const double after = hasAfter ? (chordFrom(point + 1) - chord) / (time(point + 2) - time(point)) : before;
    if (!hasBefore)
        before = after;

    // Slopes between 0 and three times the chord keep a cubic monotone (Fritsch and Carlson, 1980).
    const auto limited = [&](double slope) {
        return std::clamp(slope, std::min(0.0, 3 * chord), std::max(0.0, 3 * chord));
    };
    waveform.appendCubic(time(point), value(point, output), limited(chord - before * length), time(point + 1),
                         value(point + 1, output), limited(chord + after * length));
}

} // namespace understudy
