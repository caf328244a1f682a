#include "core/surrogate/step/pace.h"

#include <algorithm>
#include <cmath>

namespace understudy {

PaceMeter::PaceMeter(const PaceLimit& limit, double time, double value)
    : m_limit(&limit), m_time(time), m_value(value), m_origin(levelNear(value).value_or(value)), m_dwellStart(time)
{
}

std::optional<double> PaceMeter::levelNear(double value) const
{
    for (const double level : m_limit->levels) {
        if (std::abs(value - level) <= m_limit->nearness())
            return level;
    }
    return std::nullopt;
}

void PaceMeter::moveTo(double time, double value)
{
    const double stride = m_limit->stride;
    const int direction = value > m_origin ? 1 : -1;
    const auto timeAt = [&](double passed) {
        return value == m_value ? m_time : m_time + (time - m_time) * (passed - m_value) / (value - m_value);
    };
    const auto edgeOf = [&](double level, double outer) {
        return level + std::copysign(m_limit->nearness(), outer - level);
    };
    const std::optional<double> left = levelNear(m_value);
    const std::optional<double> reached = levelNear(value);
    if (left)
        m_dwellStart = left == reached ? time : timeAt(edgeOf(*left, value));

    if (time > m_time) {
        while (direction * (value - m_origin) >= stride) {
            m_origin += direction * stride;
            noteStride(timeAt(m_origin), direction);
        }
    } else if (const double distance = std::abs(value - m_origin); distance >= stride) {
        if (distance >= PaceLimit::jumpStrides * stride)
            noteShortest(&Pace::shortestStride, 0, {PaceLimit::Breach::Edge, time});
        noteStride(time, direction);
        m_origin = value;
    }

    noteDwell(reached && left != reached ? timeAt(edgeOf(*reached, m_value)) : time);
    m_origin = reached.value_or(m_origin);
    m_time = time;
    m_value = value;
}

void PaceMeter::noteStride(double time, int direction)
{
    if (direction == m_direction) {
        noteShortest(&Pace::shortestStride, time - m_lastStride, {PaceLimit::Breach::Edge, time});
    } else {
        noteShortest(&Pace::shortestTurn, time - m_lastTurn, {PaceLimit::Breach::Turn, time});
        m_lastTurn = time;
    }
    m_direction = direction;
    m_lastStride = time;
    if (m_limit->wanders) {
        noteDwell(time);
        m_dwellStart = time;
    }
}

void PaceMeter::noteDwell(double time)
{
    const double longest = m_limit->pace.longestDwell;
    m_measured.longestDwell = std::max(m_measured.longestDwell, time - m_dwellStart);
    if (!m_fault && time - m_dwellStart > longest)
        m_fault = {PaceLimit::Breach::Dwell, m_dwellStart + longest};
}

void PaceMeter::noteShortest(double Pace::*field, double duration, Fault fault)
{
    m_measured.*field = std::min(m_measured.*field, duration);
    if (!m_fault && duration < m_limit->pace.*field)
        m_fault = fault;
}

} // namespace understudy
