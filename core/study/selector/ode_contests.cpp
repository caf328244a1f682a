#include "core/compile/compile.h"
#include "core/schedule/model.h"
#include "core/select/chooser.h"
#include "core/study/selector/contest.h"
#include "core/study/selector/ode_heat.h"
#include "core/study/selector/thread_clock.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace understudy {
namespace {

/// Lengths count in the steps of a first run with the fallback: an implicit method, which suits any problem tolerably.
constexpr std::size_t mostSteps = 1600;
constexpr std::size_t longestStretch = 200;
constexpr double mostWork = 3e6;
/// So many times the work of the fallback stands for a wrong choice that `auto` has not yet undone.
constexpr double cap = 3;
constexpr int repeats = 3;
constexpr std::array<double, odeChoiceCount> orders{2, 5, 8, 5, 4};

/// Reads the polygon through (xs, ys), where xs ascends.
double readOff(const std::vector<double>& xs, const std::vector<double>& ys, double x)
{
    const std::size_t after = std::ranges::upper_bound(xs, x) - xs.begin();
    if (after == 0 || after == xs.size())
        return after == 0 ? ys.front() : ys.back();
    return std::lerp(ys[after - 1], ys[after], (x - xs[after - 1]) / (xs[after] - xs[after - 1]));
}

/// The worst column's mean error over its range.
double errorOf(const Table& table, const Table& reference)
{
    double worst = 0;
    for (std::size_t k = 0; k < table.columns.size() && table.time.size() == reference.time.size(); ++k) {
        const std::vector<double>&got = table.columns[k].values, &exact = reference.columns[k].values;
        double sum = 0;
        for (std::size_t row = 0; row < got.size(); ++row)
            sum += std::abs(got[row] - exact[row]);
        if (const auto [low, high] = std::ranges::minmax(exact); high > low)
            worst = std::max(worst, sum / static_cast<double>(got.size()) / (high - low));
    }
    return worst;
}

/// Every method's time along one run of a model.
class Race {
public:
    Race(const Model& model, SimulationSettings settings, const Progress& progress)
    {
        const bool isLarge = model.system.states.size() > 30;
        m_fallback = isLarge ? OdeChoice::Bdf : OdeChoice::Rosenbrock;
        const OdeHeat scout =
            runHeat(model, settings, m_fallback, {.mostSteps = mostSteps, .mostWork = mostWork}, progress);
        m_marks = scout.times;
        const std::size_t steps = m_marks.size() - 1;
        if (steps < 40)
            return;
        m_places.resize(m_marks.size());
        std::iota(m_places.begin(), m_places.end(), 0);
        m_stretches = std::max<std::size_t>(steps / (isLarge ? 2 * longestStretch : longestStretch), 2);
        m_length = steps / m_stretches;

        OdeCourse course{.fallback = m_fallback};
        for (std::size_t k = 0; k < m_stretches; ++k) {
            course.ends.push_back(m_marks[(k + 1) * m_length]);
            course.caps.push_back(cap * (scout.work[(k + 1) * m_length] - scout.work[k * m_length]));
        }
        const double share = (m_marks.back() - settings.start) / (settings.stop - settings.start);
        settings.samples = std::max<std::int64_t>(std::llround(share * static_cast<double>(settings.samples)), 51);
        settings.stop = m_marks.back();
        // Long heats have little noise.
        const double seconds = std::reduce(scout.seconds.begin(), scout.seconds.end());
        for (int repeat = 0; repeat < repeats && repeat * seconds < 5e-3; ++repeat) {
            for (int method = 0; method < odeChoiceCount; ++method) {
                OdeHeat heat = runHeat(model, settings, static_cast<OdeChoice>(method), course, progress);
                if (repeat > 0)
                    std::ranges::transform(heat.seconds, m_heats[method].seconds, heat.seconds.begin(),
                                           std::ranges::min);
                m_heats[method] = std::move(heat);
            }
        }
        const double rtol = std::exchange(settings.rtol, std::max(settings.rtol / 100, 1e-13));
        if (settings.atol)
            *settings.atol /= 100;
        const OdeHeat reference = runHeat(model, settings, m_fallback, {.mostSteps = 10 * steps}, progress);
        addUp(surcharges(reference.table, rtol));
    }

    /// For each stretch and each method that could be current there, the last question that `auto` would ask in it,
    /// with the times for a stretch that begins at that question.
    template <class Visit>
    void forEachQuestion(Visit visit) const
    {
        for (std::size_t k = 0; k < m_stretches; ++k) {
            const OdeQuestion* const underDopri5 = lastQuestion(m_heats[static_cast<int>(OdeChoice::Dopri5)], k);
            const unsigned offered = underDopri5 != nullptr ? underDopri5->allowed : ~bitOf(OdeChoice::Euler);
            for (const OdeHeat& heat : m_heats) {
                const OdeQuestion* const question = lastQuestion(heat, k);
                if (question != nullptr && (offered & bitOf(question->window.method)) != 0)
                    visit(k, *question, secondsFrom(question->time));
            }
        }
    }

private:
    double placeOf(double time) const { return readOff(m_marks, m_places, time); }

    const OdeQuestion* lastQuestion(const OdeHeat& heat, std::size_t stretch) const
    {
        const double end = m_marks[std::min((stretch + 1) * m_length, m_marks.size() - 1 - m_length / 2)];
        const auto after = std::ranges::lower_bound(heat.questions, end, {}, &OdeQuestion::time);
        return after != heat.questions.begin() && after[-1].time >= m_marks[stretch * m_length] ? &after[-1] : nullptr;
    }

    std::vector<double> secondsFrom(double time) const
    {
        const double from = placeOf(time), to = from + static_cast<double>(m_length);
        std::vector<double> seconds;
        for (const std::vector<double>& total : m_totals)
            seconds.push_back(std::max(readOff(m_places, total, to) - readOff(m_places, total, from), 1e-9));
        return seconds;
    }

    /// A method that misses the accuracy which another reaches is charged the further steps that it would need.
    std::array<double, odeChoiceCount> surcharges(const Table& reference, double rtol) const
    {
        std::array<double, odeChoiceCount> errors{}, factors{};
        double least = INFINITY;
        for (int method = 0; method < odeChoiceCount; ++method) {
            errors[method] = errorOf(m_heats[method].table, reference);
            if (errors[method] > 0)
                least = std::min(least, errors[method]);
        }
        for (int method = 0; method < odeChoiceCount; ++method)
            factors[method] = std::pow(std::max(errors[method] / std::max(least, 10 * rtol), 1.0), 1 / orders[method]);
        return factors;
    }

    void addUp(const std::array<double, odeChoiceCount>& factors)
    {
        for (int method = 0; method < odeChoiceCount; ++method) {
            const OdeHeat& heat = m_heats[method];
            std::vector<double> elapsed{0};
            std::partial_sum(heat.seconds.begin(), heat.seconds.end(), std::back_inserter(elapsed));
            std::vector<double>& total = m_totals[method];
            for (const double mark : m_marks)
                total.push_back(factors[method] * readOff(heat.times, elapsed, mark));
            // The work up to the cap falls at the beginning of a stretch, but stands for all of it.
            for (std::size_t first = 0; first < m_stretches * m_length; first += m_length) {
                for (std::size_t k = 1; heat.capped[first / m_length] && k < m_length; ++k)
                    total[first + k] =
                        std::lerp(total[first], total[first + m_length], m_places[k] / m_places[m_length]);
            }
        }
        // From where a method's run has failed, it is charged the cap and its fallback.
        const std::vector<double> fallback = m_totals[static_cast<int>(m_fallback)];
        for (int method = 0; method < odeChoiceCount; ++method) {
            for (std::size_t k = 1; k < m_marks.size(); ++k) {
                if (m_heats[method].table.time.empty() && m_marks[k] > m_heats[method].times.back())
                    m_totals[method][k] = m_totals[method][k - 1] + (cap + 1) * (fallback[k] - fallback[k - 1]);
            }
        }
    }

    OdeChoice m_fallback;
    std::vector<double> m_marks;  ///< The times of the first run's steps,
    std::vector<double> m_places; ///< and their numbers.
    std::size_t m_stretches = 0;
    std::size_t m_length = 0;
    std::array<OdeHeat, odeChoiceCount> m_heats;
    std::array<std::vector<double>, odeChoiceCount> m_totals; ///< Seconds up to each mark.
};

/// The heats already pay for watching and for the features, so this is the network alone.
double secondsOfChoosing(const OdeQuestion& question)
{
    constexpr int batch = 32;
    Chooser chooser(ProblemClass::Ode);
    double least = INFINITY;
    for (int repeat = 0; repeat < repeats; ++repeat) {
        const double start = threadSeconds();
        for (int k = 0; k < batch; ++k)
            chooser.choose(question.features, question.time, question.allowed);
        least = std::min(least, (threadSeconds() - start) / batch);
    }
    return least;
}

/// A costly specimen enters with only a share of each stretch, whichever method wins it, so that none outweighs the
/// rest.
void limitWeight(std::vector<Contest>& contests)
{
    constexpr double mostSeconds = 5e-3;
    double seconds = 0;
    for (const Contest& contest : contests)
        seconds += std::ranges::min(contest.seconds);
    const double share = std::min(1.0, mostSeconds / seconds);
    for (Contest& contest : contests) {
        contest.choosingSeconds *= share;
        for (double& time : contest.seconds)
            time *= share;
    }
}

} // namespace

std::vector<Contest> odeContests(const Diagram& diagram, const Registry& registry, const Progress& progress)
{
    CompiledDiagram compiled = compile(diagram, registry);
    compiled.settings.method = "auto";
    const Model& model = *compiled.model;
    if (model.system.states.empty() || model.feeds > std::ssize(model.system.historyFeeds))
        return {};
    std::vector<Contest> contests;
    const Race race(model, compiled.settings, progress);
    race.forEachQuestion([&](std::size_t stretch, const OdeQuestion& question, std::vector<double> seconds) {
        const std::string current(odeClass().methods[static_cast<int>(question.window.method)]);
        contests.push_back({.problemClass = ProblemClass::Ode,
                            .problem = "stretch " + std::to_string(stretch + 1) + ", after " + current,
                            .size = static_cast<int>(model.system.states.size()),
                            .features = {question.features.begin(), question.features.end()},
                            .seconds = std::move(seconds),
                            .choosingSeconds = secondsOfChoosing(question),
                            .allowed = question.allowed});
    });
    limitWeight(contests);
    return contests;
}

} // namespace understudy
