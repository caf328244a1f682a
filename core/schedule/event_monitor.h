#pragma once

#include "core/schedule/crossing_finder.h"

namespace understudy {

/// Notices events that pile up, so that the run ends in a result or an Error and never in a hang.
class EventMonitor {
public:
    EventMonitor(const Evaluator& evaluator, double rtol, double stop);

    /// A guard has been crossed at `t`, within a step of `stepSize`. One that chatters gets a band from `finder`.
    void noteCrossing(int guard, double t, double stepSize, CrossingFinder& finder);
    /// Throws when a state's resets converge on one instant, as a bouncing ball's do.
    void noteReset(int state, double t);

private:
    struct Firings {
        double last = -farAway;
        int rapid = 0;
    };
    /// A run of resets whose gaps keep shrinking.
    struct Series {
        double last = -farAway;
        double gap = 0;
        double begin = 0;
        int length = 0;
    };

    const Model* m_model;
    const System* m_system;
    double m_rtol;
    double m_stop;
    std::vector<Firings> m_guards;
    std::vector<Series> m_resets;
    std::int64_t m_bandedEvents = 0;
    double m_bandedSince = 0;
};

} // namespace understudy
