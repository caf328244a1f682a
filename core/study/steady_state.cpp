#include "core/study/steady_state.h"

#include "core/base/text.h"
#include "core/study/analysis/settling.h"

namespace understudy {

PointValues reach(OperatingPoint& point, Moment moment, std::optional<double> time, const Progress& progress)
{
    using enum Quantity::Kind;
    const SimulationSettings& settings = point.settings();
    const double when = moment == Moment::Start ? settings.start : time.value_or(settings.stop);
    if (!(when >= settings.start && when <= settings.stop))
        throw Error("the time " + exactText(when) + " lies outside the run, which goes from " +
                    exactText(settings.start) + " to " + exactText(settings.stop));
    point.runTo(moment == Moment::InRun ? when : settings.start, progress);
    if (moment == Moment::Steady) {
        progress.report(0.1, "Settling");
        point.holdSourcesAt(when);
        settle(point, progress);
        point.checkExpectations();
    }
    return {when, point.values({Input}), point.values({State, Memory}), point.values({Output})};
}

SteadyState findSteadyState(const Diagram& diagram, const RunOptions& options, const PointOptions& where,
                            const Registry& registry, const Progress& progress)
{
    try {
        OperatingPoint point(diagram, options, where.inports, registry);
        SteadyState steady{reach(point, Moment::Steady, where.time, progress)};
        progress.report(0.5, "Finding the poles");
        try {
            steady.poles = polesOf(point.slopes(), progress);
        } catch (const Error& error) {
            progress.throwIfCancelled();
            steady.poles = {.stability = Stability::Unknown,
                            .verdict = std::string("Stability is not known: ") + error.what() + "."};
        }
        if (steady.poles.stability == Stability::Marginal)
            steady.poles.notes.emplace_back("Where a run ends up depends on the way there. This point keeps the sums "
                                            "that the equations conserve at their initial values.");
        steady.poles.notes.insert(steady.poles.notes.end(), point.caveats().begin(), point.caveats().end());
        return steady;
    } catch (const Error& error) {
        throw error.within({diagram.file.string()});
    }
}

} // namespace understudy
