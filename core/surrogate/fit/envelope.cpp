#include "core/surrogate/fit/envelope.h"

#include "core/base/parallel.h"
#include "core/surrogate/fit/excitation.h"
#include "core/surrogate/fit/probes.h"

namespace understudy {
namespace {

using Verdict = Prober::Verdict;

/// No whole number, so that a full swing does not end on the brink of a stride.
constexpr double stridesInRange = 9.5;
/// How far a limit on time lies beyond what was shown.
constexpr double timeMargin = 1.2;

/// The widest family that, like all narrower ones, was tried and met the target in every run.
Family widestPassed(const Network& network, const Evidence& evidence, double target)
{
    Family widest = Family::Like;
    for (const Family family : {Family::Retimed, Family::Between, Family::Beyond}) {
        if (family > evidence.widest || ofFamilies(evidence.validation, family, family).empty() ||
            errorsOf(network, ofFamilies(evidence.runs, family, family)).maxError > target)
            break;
        widest = family;
    }
    return widest;
}

std::vector<Interval> statesOf(const Network& network, const Records& runs)
{
    std::vector<Interval> states(network.states());
    for (const Record* run : runs)
        predict(network, *run, states);
    for (Interval& range : states)
        range = range.widened(0.1 * range.width() + 0.02);
    return states;
}

std::vector<double> disagreementOf(const GuardedNetwork& guarded, const Records& like, double target)
{
    std::vector<double> allowed;
    for (const Scale& scale : guarded.network.frame.outputs)
        allowed.push_back(0.75 * target * 2 * scale.half);
    // A surrogate whose error the user accepts must still run on what it was tested for.
    for (const Record* run : like) {
        const Prediction own = predict(guarded.network, *run);
        const Prediction twin = predict(guarded.twin, *run, {}, twinLooseness);
        for (std::size_t o = 0; o < std::min(own.outputs.size(), twin.outputs.size()); ++o)
            allowed[o] = std::max(allowed[o], 2 * deviationOf(own.outputs[o], twin.outputs[o]).largest);
    }
    return allowed;
}

/// The levels at which an input stays, unless they are too many to be the symbols of a code.
std::vector<double> levelsOf(const Records& runs, std::size_t input, double nearness)
{
    constexpr std::size_t mostLevels = 16;
    std::vector<double> levels;
    for (const Record* run : runs) {
        for (const Waveform::Segment& segment : run->inputs[input].segments()) {
            const auto isNear = [&](double level) { return std::abs(level - segment.c[0]) <= nearness; };
            if (segment.c == std::array<double, 5>{segment.c[0]} && std::ranges::none_of(levels, isNear))
                levels.push_back(segment.c[0]);
            if (levels.size() > mostLevels)
                return {};
        }
    }
    std::ranges::sort(levels);
    return levels;
}

Pace paceOver(const Records& runs, std::size_t input, const PaceLimit& limit)
{
    Pace all{unlimited, unlimited, 0};
    for (const Record* run : runs) {
        PaceMeter meter(limit, run->start, run->inputs[input].at(run->start));
        follow(run->inputs[input], run->start, run->stop, meter);
        const Pace& pace = meter.measured();
        all = {std::min(all.shortestStride, pace.shortestStride), std::min(all.shortestTurn, pace.shortestTurn),
               std::max(all.longestDwell, pace.longestDwell)};
    }
    return all;
}

/// Starts from the pace of the runs that passed, and tries ever quicker and slower inputs until one goes wrong
/// unnoticed. A direction in which none does stays without a limit.
class PaceSurvey {
public:
    PaceSurvey(const GuardedNetwork& guarded, const Evidence& evidence, const Excitation& excitation, Family widest,
               double target)
        : m_excitation(excitation), m_target(target), m_analog(widest >= Family::Between),
          m_passed(ofFamilies(evidence.runs, Family::Like, widest)), m_ranges(excitation.ports()),
          m_limits(m_ranges.size()), m_likeTurns(m_ranges.size()),
          m_prober(guarded, *evidence.validation.front(), m_ranges, evidence.oracle, target)
    {
        const Records like = ofFamilies(m_passed, Family::Like, Family::Like);
        for (std::size_t j = 0; j < m_ranges.size(); ++j) {
            if (std::ranges::none_of(m_passed, [&](const Record* run) { return rangeOf(run->inputs[j]).width() > 0; }))
                continue;
            m_ranges[j] = excitation.levels(j, Family::Like);
            PaceLimit& limit = m_limits[j];
            limit.stride = m_ranges[j].width() / stridesInRange;
            limit.levels = levelsOf(like, j, limit.nearness());
            limit.wanders = m_analog || limit.levels.empty();
            const Pace usual = paceOver(like, j, limit);
            const Pace shown = paceOver(m_passed, j, limit);
            m_likeTurns[j] = usual.shortestTurn;
            m_likeEdge = std::min(m_likeEdge, usual.shortestStride * stridesInRange);
            m_quickestEdge = std::max(m_quickestEdge, shown.shortestStride * stridesInRange);
            m_longestDwell = std::max(m_longestDwell, shown.longestDwell);
        }
        m_likeEdge = std::isfinite(m_likeEdge) ? m_likeEdge : excitation.responseTime();
        for (const Record* run : m_passed)
            m_longestRun = std::max(m_longestRun, run->stop - run->start);
    }

    void drawInto(Envelope& envelope, const Evidence& evidence)
    {
        const std::array ladders{&PaceSurvey::tryLongRests, &PaceSurvey::tryQuickTurns, &PaceSurvey::trySlowEdges,
                                 &PaceSurvey::trySharpEdges};
        inParallel(evidence.costly ? 1 : ladders.size(), evidence.jobs, [&](std::size_t k) { (this->*ladders[k])(); });
        for (const auto* probes : {&m_slowEdges, &m_sharpEdges}) {
            for (const Record& probe : *probes)
                m_passed.push_back(&probe);
        }
        for (std::size_t j = 0; j < m_limits.size(); ++j) {
            if (!(m_ranges[j].width() > 0))
                continue;
            const Pace shown = paceOver(m_passed, j, m_limits[j]);
            m_limits[j].pace = {std::isfinite(shown.shortestStride) ? shown.shortestStride / timeMargin : 0,
                                std::min(m_likeTurns[j] / timeMargin, m_shortestTurn),
                                m_anyDwell ? unlimited : shown.longestDwell * timeMargin};
        }
        envelope.paces = m_limits;
        envelope.longestRun = m_longestRun * timeMargin;
    }

private:
    /// Sweeps an octave at a time, which brings out a resonance that single edges hardly stir.
    void tryQuickTurns()
    {
        const double response = m_excitation.responseTime();
        double turn = std::min(m_shortestTurn, 16 * response);
        for (const double likeTurn : m_likeTurns)
            turn = likeTurn > 0 ? std::min(turn, likeTurn) : turn;
        for (m_shortestTurn = turn; turn > response / 32; turn /= 2) {
            if ((!m_analog && turn / 2 < m_likeEdge) || !passesOctaveBelow(turn))
                return;
            m_shortestTurn = turn / 2;
        }
        m_shortestTurn = 0;
    }

    /// A sweep passes a sharp resonance before it has built up, so an error worth noting is followed through slower
    /// sweeps for as long as it grows.
    bool passesOctaveBelow(double turn) const
    {
        constexpr double growth = 1.4;
        double noteworthy = m_target / 4;
        for (const int swings : {24, 192, 1536}) {
            const Prober::Result result =
                m_prober.probe({swings, turn, turn / 2, m_analog ? turn / 2 : m_likeEdge}, true);
            if (result.verdict != Verdict::Accurate || result.error < noteworthy)
                return result.verdict != Verdict::Silent;
            noteworthy = growth * result.error;
        }
        return false;
    }

    /// Something slow in the block, which no run of training was long enough to show, limits the length of a run.
    void tryLongRests()
    {
        constexpr int swings = 3;
        const double span = m_longestRun;
        const bool endless = climb({4, 32, 1024}, [&](double factor) {
            const double rest = factor * span / (swings + 1);
            Prober::Result result = m_prober.probe({swings, rest, rest, m_likeEdge});
            if (result.verdict != Verdict::Silent)
                m_longestRun = factor * span;
            return result;
        });
        if (endless)
            m_longestRun = unlimited;
    }

    void trySlowEdges()
    {
        const double slowest = std::max(m_longestDwell, m_excitation.responseTime() / 1000);
        if (m_analog) {
            m_anyDwell = climb({2, 16, 512}, [&](double factor) {
                const double edge = factor * slowest * stridesInRange;
                Prober::Result result = m_prober.probe({2, edge, edge, edge});
                if (result.verdict == Verdict::Accurate)
                    m_slowEdges.push_back(result.record);
                return result;
            });
        } else {
            tryEdges({2 * slowest, 4 * slowest}, m_slowEdges);
        }
    }

    void trySharpEdges()
    {
        if (m_quickestEdge > 0 && std::isfinite(m_quickestEdge))
            tryEdges({m_quickestEdge / 2, 0}, m_sharpEdges);
    }

    void tryEdges(std::initializer_list<double> edges, std::vector<Record>& accurate) const
    {
        constexpr int swings = 12;
        for (const double edge : edges) {
            const double swing = m_excitation.holdTime() + edge;
            Prober::Result result = m_prober.probe({swings, swing, swing, edge}, true);
            if (result.verdict != Verdict::Accurate)
                return;
            accurate.push_back(std::move(result.record));
        }
    }

    /// Whether it reached the last rung. It gives up where a longer run costs the real block many more steps.
    template <typename Probe>
    static bool climb(std::initializer_list<double> factors, Probe probe)
    {
        constexpr std::size_t mostGrowth = 4;
        std::size_t earlier = 0;
        for (const double factor : factors) {
            const Prober::Result result = probe(factor);
            if (result.verdict == Verdict::Silent)
                return false;
            const std::size_t steps = result.record.outputs.front().segments().size();
            if (earlier > 0 && steps > mostGrowth * earlier)
                return factor == std::max(factors);
            earlier = steps;
        }
        return true;
    }

    const Excitation& m_excitation;
    double m_target;
    bool m_analog; ///< Whether any levels between those seen have passed.
    Records m_passed;
    std::vector<Interval> m_ranges; ///< Empty for an input that never moves within a run.
    std::vector<PaceLimit> m_limits;
    std::vector<double> m_likeTurns;
    Prober m_prober;
    double m_likeEdge = unlimited;
    double m_quickestEdge = 0;
    double m_longestDwell = 0;

    // What the ladders find, each on a thread of its own.
    double m_shortestTurn = m_excitation.holdTime();
    double m_longestRun = 0;
    bool m_anyDwell = false;
    std::vector<Record> m_slowEdges;
    std::vector<Record> m_sharpEdges;
};

/// Without the levels between, an input that never moved is known only where it stood.
Interval levelsShown(const Records& passed, std::size_t input, const Excitation& excitation, Family widest)
{
    Interval levels = excitation.levels(input, widest);
    const double margin = levels.width() / 200;
    if (widest < Family::Between) {
        levels = {};
        for (const Record* run : passed)
            levels.include(rangeOf(run->inputs[input]));
    }
    return levels.widened(margin);
}

} // namespace

Envelope envelopeOf(GuardedNetwork guarded, const Evidence& evidence, const Excitation& excitation, double target)
{
    const Network& network = guarded.network;
    const Records like = ofFamilies(evidence.validation, Family::Like, Family::Like);
    const double allowed = std::max(target, errorsOf(network, like).maxError);
    const Family widest = widestPassed(network, evidence, allowed);
    const Records passed = ofFamilies(evidence.runs, Family::Like, widest);

    Envelope& envelope = guarded.envelope;
    envelope = {.states = statesOf(network, passed), .disagreement = disagreementOf(guarded, like, target)};
    for (int j = 0; j < network.inputs(); ++j)
        envelope.inputs.push_back(levelsShown(passed, j, excitation, widest));
    PaceSurvey(guarded, evidence, excitation, widest, allowed).drawInto(envelope, evidence);
    return envelope;
}

} // namespace understudy
