#include "core/schedule/event_monitor.h"

#include "core/base/text.h"

#include <algorithm>

namespace understudy {

EventMonitor::EventMonitor(const Evaluator& evaluator, double rtol, double stop)
    : m_model(&evaluator.model()), m_system(&evaluator.system()), m_rtol(rtol), m_stop(stop),
      m_guards(m_system->guardInfo.size()), m_resets(m_system->resetStates.empty() ? 0 : m_system->states.size())
{
}

void EventMonitor::noteCrossing(int guard, double t, double stepSize, CrossingFinder& finder)
{
    Firings& firings = m_guards[guard];
    firings.rapid = t - firings.last < 1e-10 * std::max(std::abs(t), stepSize) ? firings.rapid + 1 : 0;
    firings.last = t;
    // With a band as wide as the tolerance the run slides along the threshold, if that does not take too many events.
    if (firings.rapid >= 8 && m_system->guardInfo[guard].switches && finder.giveBand(guard, m_rtol))
        firings.rapid = 0;
    bool isHopeless = firings.rapid > 1000;
    if (finder.hasBand(guard)) {
        constexpr std::int64_t window = 100'000;
        if (m_bandedEvents % window == 0) {
            isHopeless = isHopeless || (m_bandedEvents > 0 && m_stop - t > 100 * (t - m_bandedSince));
            m_bandedSince = t;
        }
        ++m_bandedEvents;
    }
    if (isHopeless)
        throw Error(m_model->placeOf(m_system->guardInfo[guard].block, t),
                    "it chatters: each switch drives its input straight back over the threshold; give it hysteresis "
                    "or a smooth transition");
}

void EventMonitor::noteReset(int state, double t)
{
    Series& series = m_resets[state];
    const double gap = t - series.last;
    const double ratio = gap / series.gap;
    if (!(ratio < 1)) {
        series = {t, gap, t, 0};
        return;
    }
    series = {t, gap, series.length == 0 ? series.last : series.begin, series.length + 1};
    // The first gap has no reset before it, and the second may shrink by chance.
    const double remaining = gap * ratio / (1 - ratio);
    if (series.length >= 3 && remaining < 1e-5 * (t - series.begin) && t + remaining < m_stop)
        throw Error(m_model->placeOf(m_system->states[state].block, t),
                    "its resets come ever faster and pile up at t = " + roundedText(t + remaining) +
                        " (Zeno behaviour); model the state of rest that follows, or stop before it");
}

} // namespace understudy
