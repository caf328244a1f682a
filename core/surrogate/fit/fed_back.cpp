#include "core/surrogate/fit/candidates.h"
#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/fit/refine.h"
#include "core/surrogate/step/dense_network.h"

#include <numeric>

namespace understudy {
namespace {

using Points = std::vector<std::vector<float>>;

/// A shortfall that leaves room for the errors that add up in a loop.
constexpr double comfortable = 0.4;

/// Sets a unit to a random ridge through `centre`, about as wide as the points' `spread` over `gain`.
void drawUnit(Network& network, int unit, const std::vector<float>& centre, const std::vector<double>& spread,
              double gain, Random& random)
{
    const int bias = network.arguments() - 1;
    network.inner[bias][unit] = 0;
    for (int j = 0; j < bias; ++j) {
        network.inner[j][unit] = static_cast<float>(gain * random.normal() / (std::sqrt(bias) * spread[j]));
        network.inner[bias][unit] -= network.inner[j][unit] * centre[j];
    }
}

/// The truth as the states of a network: the outputs without their feedthrough, then low-pass filters.
class TeacherStates {
public:
    TeacherStates(const Lesson& lesson, const Records& records, const std::vector<double>& timeConstants)
        : m_lesson(lesson), m_outputs(static_cast<int>(lesson.frame.outputs.size())),
          m_inputs(static_cast<int>(lesson.frame.inputs.size())), m_rates(m_outputs)
    {
        const Points sources = filterSources(records);
        for (const double tau : timeConstants) {
            for (std::size_t k = 0; k < sources.size() && states() < Network::mostImplicitStates; ++k)
                m_filters.push_back({sources[k], tau});
        }
        for (const Record* record : records)
            follow(*record);
        for (std::size_t j = 0; j + 1 < m_points.front().size(); ++j) {
            double sum = 0;
            double squares = 0;
            for (const auto& point : m_points) {
                sum += point[j];
                squares += point[j] * point[j];
            }
            const auto count = static_cast<double>(m_points.size());
            m_spread.push_back(std::sqrt(std::max(squares / count - sum * sum / count / count, 0.01)));
        }
    }

    /// Points beyond each output's range, from which it returns. The truth says nothing there, and a fit that is left
    /// to itself often runs away.
    void addFences()
    {
        constexpr std::size_t stride = 15;
        const std::size_t count = m_points.size();
        for (int o = 0; o < m_outputs; ++o) {
            Interval range;
            for (std::size_t k = 0; k < count; ++k)
                range.include(m_points[k][o]);
            for (std::size_t k = 0; k < count; k += stride) {
                std::vector<float> z = m_points[k];
                const double distance = 0.3 + 0.2 * static_cast<double>(k / stride % 7);
                const auto shift = static_cast<float>((z[o] > 0 ? range.high + distance : range.low - distance) - z[o]);
                z[o] += shift;
                m_points.push_back(std::move(z));
                for (int other = 0; other < m_outputs; ++other)
                    m_rates[other].push_back(m_rates[other][k] - (other == o ? shift : 0));
            }
        }
    }

    /// Random units, and the ridge regression of the outputs' derivatives on them, for each of `ridges`.
    std::vector<Network> fit(int units, double gain, std::initializer_list<double> ridges, Random& random) const
    {
        Network network = skeleton(units);
        for (int h = 0; h < units; ++h)
            drawUnit(network, h, m_points[random.below(m_points.size())], m_spread, gain, random);
        const DenseNetwork dense(network);
        LeastSquares problem(network.features());
        for (const auto& z : m_points) {
            float* row = problem.addRow();
            dense.activate(states(), z.data(), &z[states()], row);
            std::ranges::copy(z, row + units);
        }
        std::vector<Network> fits;
        for (const double ridge : ridges) {
            const bool solvable = problem.factor(ridge);
            for (int o = 0; o < m_outputs && solvable; ++o)
                std::ranges::copy(problem.solve(m_rates[o]), network.rate[o]);
            fits.push_back(network);
        }
        return fits;
    }

private:
    struct Filter {
        std::vector<float> source; ///< Weights on [outputs, inputs].
        double tau = 1;
    };

    int states() const { return m_outputs + static_cast<int>(m_filters.size()); }

    /// [outputs without feedthrough, inputs] in the frame's units, with `read` giving a waveform's value or slope.
    template <typename Read>
    std::vector<float> signalsOf(const Record& record, Read read) const
    {
        std::vector<float> signals(m_outputs + m_inputs);
        for (int j = 0; j < m_inputs; ++j)
            signals[m_outputs + j] = static_cast<float>(read(record.inputs[j], m_lesson.frame.inputs[j]));
        for (int o = 0; o < m_outputs; ++o) {
            signals[o] = static_cast<float>(read(record.outputs[o], m_lesson.frame.outputs[o]));
            for (int j = 0; j < m_lesson.feedthrough.columns; ++j)
                signals[o] -= m_lesson.feedthrough[o][j] * signals[m_outputs + j];
        }
        return signals;
    }

    std::vector<float> signalsAt(const Record& record, double time) const
    {
        return signalsOf(record,
                         [&](const Waveform& signal, const Scale& scale) { return scale.toUnit(signal.at(time)); });
    }

    /// Each output, and each input. Of many inputs, only the direction that moves each output most.
    Points filterSources(const Records& records) const
    {
        const bool projected = m_inputs > 2 * m_outputs;
        Points sources(m_outputs + (projected ? m_outputs : m_inputs), std::vector<float>(m_outputs + m_inputs));
        for (std::size_t k = 0; k < sources.size(); ++k)
            sources[k][k] = 1;
        if (!projected)
            return sources;
        LeastSquares problem(m_inputs + 1);
        Points targets(m_outputs);
        for (const Record* record : records) {
            for (const double time : record->samples) {
                const std::vector<float> signals = signalsAt(*record, time);
                *std::copy_n(&signals[m_outputs], m_inputs, problem.addRow()) = 1;
                for (int o = 0; o < m_outputs; ++o)
                    targets[o].push_back(signals[o]);
            }
        }
        const bool solvable = problem.factor(1e-6);
        for (int o = 0; o < m_outputs && solvable; ++o)
            std::copy_n(problem.solve(targets[o]).begin(), m_inputs, &sources[m_outputs + o][m_outputs]);
        return sources;
    }

    void follow(const Record& record)
    {
        const double unit = m_lesson.frame.timeScale;
        std::vector<float> z(states() + m_inputs + 1, 1);
        std::vector<double> lastSources(m_filters.size());
        double last = record.start;
        for (const double time : record.samples) {
            const std::vector<float> signals = signalsAt(record, time);
            std::copy_n(signals.begin(), m_outputs, z.begin());
            std::copy_n(&signals[m_outputs], m_inputs, &z[states()]);
            for (std::size_t k = 0; k < m_filters.size(); ++k) {
                const double source =
                    std::inner_product(signals.begin(), signals.end(), m_filters[k].source.begin(), 0.0);
                float& x = z[m_outputs + k];
                if (const double age = (time - last) / unit / m_filters[k].tau; age > 0) {
                    // Exact for a source that is linear between samples.
                    x += static_cast<float>((x - lastSources[k] + (source - lastSources[k]) / age) * std::expm1(-age) +
                                            source - lastSources[k]);
                } else {
                    const std::vector<float>& first = m_lesson.frame.rest > 0 || m_points.empty() ? signals : m_first;
                    x = static_cast<float>(
                        std::inner_product(first.begin(), first.end(), m_filters[k].source.begin(), 0.0));
                }
                lastSources[k] = source;
            }
            if (m_points.empty())
                m_first = signals;
            m_points.push_back(z);
            const std::vector<float> slopes = signalsOf(record, [&](const Waveform& signal, const Scale& scale) {
                return signal.segments()[signal.segmentAt(time)].slopeAt(time) * unit / scale.half;
            });
            for (int o = 0; o < m_outputs; ++o)
                m_rates[o].push_back(slopes[o]);
            last = time;
        }
    }

    /// The filters, the feedthrough and the initial state.
    Network skeleton(int units) const
    {
        Network network(m_lesson.frame, states(), units);
        for (int i = m_outputs; i < states(); ++i) {
            const Filter& filter = m_filters[i - m_outputs];
            const auto rate = static_cast<float>(1 / filter.tau);
            float* row = network.rate[i] + units;
            for (int k = 0; k < m_outputs + m_inputs; ++k)
                row[k < m_outputs ? k : states() + k - m_outputs] = rate * filter.source[k];
            row[i] = -rate;
        }
        if (m_lesson.feedthrough.rows > 0)
            network.readout = Weights(m_outputs, network.features());
        for (int o = 0; o < network.readout.rows; ++o) {
            network.readout[o][units + o] = 1;
            std::copy_n(m_lesson.feedthrough[o], m_inputs, network.readout[o] + units + states());
        }
        if (m_lesson.frame.rest == 0)
            std::copy_n(m_points.front().begin(), states(), network.initial.begin());
        return network;
    }

    const Lesson& m_lesson;
    int m_outputs;
    int m_inputs;
    std::vector<Filter> m_filters;
    std::vector<float> m_first; ///< The signals at the first record's start.
    Points m_points;            ///< z at each sample.
    Points m_rates;             ///< For each output, its derivative at each sample.
    std::vector<double> m_spread;
};

/// Keeps the ridge regression that does best in free runs.
class RegressionSearch {
public:
    explicit RegressionSearch(Records tried) : m_tried(std::move(tried)) {}

    void consider(TeacherStates teacher, int units, Random& random)
    {
        for (const bool fenced : {false, true}) {
            if (fenced)
                teacher.addFences();
            for (const double gain : {0.7, 1.5}) {
                for (Network& network : teacher.fit(units, gain, {1e-3, 1e-5, 1e-7}, random))
                    keepIfBest(std::move(network));
            }
        }
    }
    const Network& best() const { return m_best; }

private:
    void keepIfBest(Network network)
    {
        if (const double error = errorsOf(network, m_tried).nrmse; error < m_least || m_best.states() == 0) {
            m_least = error;
            m_best = std::move(network);
        }
    }

    Records m_tried;
    Network m_best;
    double m_least = INFINITY;
};

} // namespace

Network grown(const Network& network, const Records& records, Random& random)
{
    const int units = network.units();
    Network larger(network.frame, network.states(), units + laneCount);
    larger.initial = network.initial;
    larger.tolerance = network.tolerance;
    if (network.hasReadout())
        larger.readout = Weights(network.outputs(), larger.features());
    for (int j = 0; j < network.arguments(); ++j)
        std::copy_n(network.inner[j], units, larger.inner[j]);
    for (const auto rows : {&Network::rate, &Network::readout}) {
        for (int i = 0; i < (network.*rows).rows; ++i) {
            std::copy_n((network.*rows)[i], units, (larger.*rows)[i]);
            std::copy_n((network.*rows)[i] + units, network.arguments(), (larger.*rows)[i] + larger.units());
        }
    }
    const Points centres = worstPoints(network, records);
    const std::vector<double> spread(network.arguments(), 0.6);
    for (int k = 0; k < laneCount; ++k)
        drawUnit(larger, units + k, centres[k % centres.size()], spread, 1.5, random);
    return larger;
}

namespace {

/// A few records like those seen, and a share of the widened ones.
Records mixOf(const Records& training, double share)
{
    Records like = ofFamilies(training, Family::Like, Family::Like);
    Records mix = ofFamilies(training, Family::Retimed, Family::Beyond);
    mix.resize(static_cast<std::size_t>(std::ceil(share * static_cast<double>(mix.size()))));

    const bool onLevels = ofFamilies(mix, Family::Between, Family::Beyond).empty();
    like.resize(std::min(like.size(), onLevels ? 12 : mix.size() / 4 + 1));
    mix.insert(mix.begin(), like.begin(), like.end());
    return mix;
}

/// One structure of the refined model, as it is trained in rounds.
class Contender {
public:
    /// Starts from a regression, which is refined on some of the records.
    Contender(const Lesson& lesson, const std::vector<double>& memory, Random& random) : m_lesson(&lesson)
    {
        constexpr int firstUnits = 16;
        const Records some = mixOf(lesson.training, 0.4);
        RegressionSearch search(mixOf(some, 0.5));
        search.consider(TeacherStates(lesson, some, memory), firstUnits, random);
        m_best = m_latest = search.best();
        for (const float pull : {3.F, 0.5F, 0.1F, 0.02F}) {
            m_latest = refined(std::move(m_latest), some, {.passes = 6, .pull = pull}, lesson.progress);
            if (pull < 1 && errorsOf(m_latest, some).nrmse < 0.05)
                break;
        }
        refineOn(some, {.passes = 30});
    }

    /// The first round takes in all records, and each later one adds units.
    void trainRound(Random& random)
    {
        const Records all = mixOf(m_lesson->training, 1);
        if (m_rounds++ > 0)
            m_latest = grown(m_latest, all, random);
        refineOn(all, {.passes = 40, .peaks = true});
    }

    const Network& best() const { return m_best; }
    double shortfall() const { return m_shortfall; }
    double nrmse() const { return m_nrmse; }
    int rounds() const { return m_rounds; }
    /// Samples × weights × passes so far. Unlike a clock, it gives one seed one result.
    double work() const { return m_work; }

private:
    void refineOn(const Records& records, const RefineSettings& settings)
    {
        m_latest = refined(std::move(m_latest), records, settings, m_lesson->progress);
        const auto weights = static_cast<double>(m_latest.inner.values.size() + m_latest.rate.values.size());
        for (const Record* record : records)
            m_work += static_cast<double>(record->targets.values.size()) * weights * settings.passes;
        const Validation validation = validateAndTighten();
        m_nrmse = std::min(m_nrmse, std::hypot(5 * validation.like.nrmse, validation.widened.nrmse));
        if (const double shortfall = validation.shortfall(m_lesson->target); shortfall < m_shortfall) {
            m_shortfall = shortfall;
            m_best = m_latest;
        }
    }

    /// A model that rings adds up the errors of its steps, and then needs finer ones.
    Validation validateAndTighten()
    {
        constexpr float finest = 2e-5F;
        const double target = m_lesson->target;
        Validation validation(m_latest, m_lesson->validation);
        while (validation.shortfall(target) > comfortable && m_latest.tolerance > finest) {
            Network finer = m_latest;
            finer.tolerance /= 4;
            const Validation again(finer, m_lesson->validation);
            if (!(again.like.nrmse * again.widened.nrmse < 0.7 * validation.like.nrmse * validation.widened.nrmse ||
                  again.shortfall(target) < 0.8 * validation.shortfall(target)))
                break;
            m_latest = std::move(finer);
            validation = again;
        }
        return validation;
    }

    const Lesson* m_lesson;
    Network m_latest;
    Network m_best;
    double m_shortfall = INFINITY;
    double m_nrmse = INFINITY;
    int m_rounds = 0;
    double m_work = 0;
};

/// The structure to grow. A later one has more states, which are slow to train and to run, so it must be much better.
Contender& leaderOf(std::vector<Contender>& contenders)
{
    Contender* leader = &contenders.front();
    for (Contender& contender : contenders) {
        if (1.5 * contender.nrmse() < leader->nrmse())
            leader = &contender;
    }
    return *leader;
}

/// Tries ever more states, and then ever more units. Where `mayGiveUp`, it does so if no structure comes near.
Network searchStructures(const Lesson& lesson, bool mayGiveUp, Random& random)
{
    // Shortfalls that one and two more rounds can usually make up.
    constexpr double withinReach[] = {10, 3};
    constexpr int mostRounds = 4;

    // A few seconds, which are worth spending on a model that is accurate enough, but only just.
    constexpr double spareWork = 3e8;

    std::vector<Contender> contenders;
    const auto isDone = [&] {
        double work = 0;
        double least = INFINITY;
        for (const Contender& contender : contenders) {
            work += contender.work();
            least = std::min(least, contender.shortfall());
        }
        return least <= (work < spareWork ? comfortable : 1);
    };
    // More states cost time in every run, so the simplest structure that is accurate enough ends the search.
    for (const std::vector<double>& memory : {std::vector<double>{}, {1}, {0.1, 1}}) {
        lesson.progress.report(0.25 * static_cast<double>(contenders.size()), "Fitting");
        Contender& contender = contenders.emplace_back(lesson, memory, random);
        for (const double reach : withinReach) {
            if (contender.shortfall() > reach || (isDone() && contender.rounds() > 0))
                break;
            contender.trainRound(random);
        }
        if (isDone())
            break;
        if (mayGiveUp && contenders.size() > 1 && leaderOf(contenders).nrmse() > lesson.target)
            return leaderOf(contenders).best();
    }
    Contender& leader = leaderOf(contenders);
    while (!isDone() && leader.rounds() < mostRounds) {
        lesson.progress.report(0.75 + 0.25 * leader.rounds() / mostRounds, "Fitting");
        leader.trainRound(random);
    }
    return std::ranges::min_element(contenders, {}, &Contender::shortfall)->best();
}

} // namespace

Network fitFedBack(const Lesson& lesson, Random random)
{
    constexpr int units = 96;
    RegressionSearch search(mixOf(lesson.validation, 0.3));
    for (const std::vector<double>& memory : {std::vector<double>{}, {1}}) {
        lesson.progress.throwIfCancelled();
        search.consider(TeacherStates(lesson, mixOf(lesson.training, 0.5), memory), units, random);
    }
    return search.best();
}

Network fitRefined(const Lesson& lesson, Random random)
{
    // Levels between those seen may be far harder, as for a gate of several stages, and then spoil the rest.
    Lesson narrow = lesson;
    narrow.training = ofFamilies(lesson.training, Family::Like, Family::Retimed);
    narrow.validation = ofFamilies(lesson.validation, Family::Like, Family::Retimed);
    const bool canNarrow = narrow.training.size() < lesson.training.size() && lesson.hasLevels;
    const Network wide = searchStructures(lesson, canNarrow, random);
    const Validation validation(wide, lesson.validation);
    if (!canNarrow || validation.widened.maxError <= lesson.target)
        return wide;
    const double shortfall = Validation(wide, narrow.validation).shortfall(lesson.target);
    if (shortfall <= 1)
        return wide;
    const Network other = searchStructures(narrow, false, random);
    return Validation(other, narrow.validation).shortfall(lesson.target) < shortfall ? other : wide;
}

} // namespace understudy
