#pragma once

#include "core/base/instant.h"
#include "core/base/waveform.h"
#include "core/surrogate/step/network.h"

#include <algorithm>

namespace understudy {

/// Reads a network's inputs in its own units, one step after another.
class InputCursor {
public:
    /// `scales` and `signals` outlive the cursor.
    InputCursor(const std::vector<Scale>& scales, std::span<const Waveform> signals, double time)
        : m_scales(scales), m_signals(signals)
    {
        for (std::size_t j = 0; j < signals.size(); ++j)
            m_segment[j] = signals[j].segmentAt(time);
    }

    /// Begins a step at `time`, after any jump there, and returns how far towards `wanted` it may go: not past a
    /// corner, nor over a detail so short that the step's stages could miss it.
    double beginStep(double time, double wanted)
    {
        constexpr double mostSegments = 4;
        for (std::size_t j = 0; j < m_signals.size(); ++j) {
            const Waveform& signal = m_signals[j];
            const auto& segments = signal.segments();
            std::size_t& now = m_segment[j];
            while (now + 1 < segments.size() && segments[now + 1].start <= time + instantWidth(time))
                ++now;
            double shortest = signal.endOf(now) - segments[now].start;
            for (std::size_t i = now + 1; i < segments.size() && segments[i].start < wanted; ++i) {
                const double start = segments[i].start;
                shortest = std::min(shortest, signal.endOf(i) - start);
                const bool corner = std::ranges::binary_search(signal.corners(), i);
                wanted = corner ? start : std::clamp(time + mostSegments * shortest, start, wanted);
            }
        }
        return wanted;
    }

    /// At a time within the step. Its end is before any jump there.
    void values(double time, float* u) const
    {
        for (std::size_t j = 0; j < m_signals.size(); ++j) {
            const auto& segments = m_signals[j].segments();
            std::size_t i = m_segment[j];
            while (i + 1 < segments.size() && segments[i + 1].start < time)
                ++i;
            u[j] = static_cast<float>(m_scales[j].toUnit(segments[i].at(time)));
        }
    }

    /// Input j's change in a second, at the step's start.
    double slope(int j, double time) const
    {
        return m_signals[j].segments()[m_segment[j]].slopeAt(time) / m_scales[j].half;
    }

private:
    const std::vector<Scale>& m_scales;
    std::span<const Waveform> m_signals;
    std::array<std::size_t, 2 * Network::mostInputs> m_segment;
};

} // namespace understudy
