#include "core/surrogate/fit/refine.h"

#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/fit/sensitivity.h"

#include <numeric>
#include <optional>

namespace understudy {
namespace {

/// Finer than most runs', so that a change of steps does not hide a change of weights.
constexpr float fitTolerance = 2.5e-4F;
constexpr float finestTolerance = 1e-5F;

/// A true output with only the detail that its samples hold, which would otherwise dictate the steps.
Waveform thinned(const Waveform& output, const Record& record)
{
    const auto slopeAt = [&](double time) { return output.segments()[output.segmentAt(time)].slopeAt(time); };
    Waveform thin;
    for (std::size_t k = 0; k < record.samples.size(); ++k) {
        const double from = record.samples[k];
        const double to = k + 1 < record.samples.size() ? record.samples[k + 1] : record.stop;
        const double steepest = 3 * std::abs(output.at(to) - output.at(from)) / (to - from);
        thin.appendCubic(from, output.at(from), std::clamp(slopeAt(from), -steepest, steepest), to, output.at(to),
                         std::clamp(slopeAt(to), -steepest, steepest));
    }
    return thin;
}

/// The network with the true outputs as further inputs, towards which its own are drawn.
Network pulledVersion(const Network& network, float pull)
{
    Frame frame = network.frame;
    frame.inputs.insert(frame.inputs.end(), frame.outputs.begin(), frame.outputs.end());
    Network pulled(frame, network.states(), network.units());
    pulled.initial = network.initial;
    const int bias = network.arguments() - 1;
    for (int j = 0; j <= bias; ++j)
        std::copy_n(network.inner[j], network.units(), pulled.inner[j < bias ? j : pulled.arguments() - 1]);
    for (int i = 0; i < network.states(); ++i) {
        std::copy_n(network.rate[i], network.features() - 1, pulled.rate[i]);
        pulled.rate[i][pulled.features() - 1] = network.rate[i][network.features() - 1];
    }
    for (int o = 0; o < network.outputs(); ++o) {
        pulled.rate[o][network.units() + o] -= pull;
        pulled.rate[o][network.units() + bias + o] = pull;
    }
    return pulled;
}

/// Runs a network over records and meets each of their samples.
class SampleWalk {
public:
    SampleWalk(const Network& network, float pull, float tolerance = fitTolerance)
        : m_network(network), m_pulled(pull > 0), m_driven(m_pulled ? pulledVersion(network, pull) : network),
          m_integrator(
              Integrator::create(m_driven, m_pulled ? network.tolerance : std::min(network.tolerance, tolerance))),
          m_errors(network.outputs())
    {
    }

    /// Calls `visit(point, errors)` at each sample, with `sensitivity` (which may be null) there too.
    /// Returns false if the network runs away.
    template <typename Visit>
    bool run(const Record& record, Sensitivity* sensitivity, Visit visit)
    {
        std::span<const Waveform> signals = record.inputs;
        std::vector<double> first = record.firstInputs();
        if (m_pulled) {
            m_signals = record.inputs;
            for (const Waveform& output : record.outputs) {
                m_signals.push_back(thinned(output, record));
                first.push_back(output.at(record.start));
            }
            signals = m_signals;
        }
        if (!m_integrator->start(record.start, first))
            return false;
        InputCursor cursor(m_driven.frame.inputs, signals, record.start);
        if (sensitivity) {
            std::copy_n(m_integrator->state().begin(), m_network.states(), m_point.x);
            cursor.values(record.start, m_point.u);
            sensitivity->start(m_point);
        }
        const std::int64_t mostTrials = mostTrialsFor(record);
        for (auto sample = record.samples.begin(); sample != record.samples.end();) {
            if (m_integrator->trials() > mostTrials || !m_integrator->step(cursor, record.stop))
                return false;
            m_reached = m_integrator->stepStart();
            for (; sample != record.samples.end() && *sample < m_integrator->time(); ++sample) {
                moveTo(*sample, cursor, sensitivity);
                measure(record, sample - record.samples.begin());
                visit(m_point, m_errors);
            }
            if (sensitivity)
                moveTo(m_integrator->time(), cursor, sensitivity);
        }
        return true;
    }

private:
    void locate(double time, const InputCursor& cursor, Sensitivity::Point& point) const
    {
        const double from = m_integrator->stepStart();
        m_integrator->stateAt(static_cast<float>((time - from) / (m_integrator->time() - from)), point.x);
        cursor.values(time, point.u);
    }

    void moveTo(double time, const InputCursor& cursor, Sensitivity* sensitivity)
    {
        locate(time, cursor, m_point);
        if (sensitivity && time > m_reached) {
            Sensitivity::Point third;
            locate(m_reached + (time - m_reached) / 3, cursor, third);
            sensitivity->advance(static_cast<float>((time - m_reached) / m_network.frame.timeScale), third, m_point);
        }
        m_reached = time;
    }

    void measure(const Record& record, std::ptrdiff_t sample)
    {
        if (m_network.hasReadout())
            m_integrator->readOut(m_point.x, m_point.u, m_errors.data());
        else
            std::copy_n(m_point.x, m_errors.size(), m_errors.begin());
        for (int o = 0; o < m_network.outputs(); ++o)
            m_errors[o] -= record.targets[o][sample];
    }

    const Network& m_network;
    bool m_pulled;
    Network m_driven;
    std::unique_ptr<Integrator> m_integrator;
    std::vector<Waveform> m_signals;
    Sensitivity::Point m_point{};
    std::vector<float> m_errors;
    double m_reached = 0;
};

struct Trial {
    std::vector<double> weights;
    std::vector<float> residuals; ///< Truth − model, weighted.
    double cost = std::numeric_limits<double>::infinity();
};

class Refiner {
public:
    Refiner(const Network& network, const Records& records, float pull, double decay)
        : m_network(network), m_records(records), m_pull(pull), m_decay(decay),
          m_jacobian(static_cast<int>(flattened(network).size()), LeastSquares::Precision::Single)
    {
        m_best.weights = flattened(network);
    }

    Network network() const { return withWeights(m_network, m_best.weights); }
    double cost() const { return m_best.cost; }

    /// From now on, errors beyond twice the present root mean square of their kind of record count by their cube.
    void stressPeaks()
    {
        SampleWalk walk(m_network, m_pull);
        std::array<double, 2> squares{};
        std::array<double, 2> counts{};
        for (const Record* record : m_records) {
            const bool like = record->family == Family::Like;
            walk.run(*record, nullptr, [&](const Sensitivity::Point&, const std::vector<float>& errors) {
                squares[like] += std::inner_product(errors.begin(), errors.end(), errors.begin(), 0.0);
                counts[like] += static_cast<double>(errors.size());
            });
        }
        for (std::size_t kind = 0; kind < squares.size(); ++kind)
            m_stress[kind] = squares[kind] > 0 ? static_cast<float>(counts[kind] / (4 * squares[kind])) : 0;
    }

    /// Returns false if no step lowers the cost.
    bool pass()
    {
        m_jacobian.clear();
        // The errors of the steps must stay well below those that are left to fit.
        m_tolerance = std::clamp(static_cast<float>(std::sqrt(m_best.cost) / 10), finestTolerance, fitTolerance);
        m_best = evaluate(m_best.weights, true);
        constexpr int mostAttempts = 9;
        for (int attempt = 0; attempt < mostAttempts && std::isfinite(m_best.cost); ++attempt) {
            if (Trial trial = step(); trial.cost < m_best.cost) {
                m_best = std::move(trial);
                m_damping = std::max(m_damping / 3, 1e-10);
                return true;
            }
            m_damping *= 4;
        }
        return false;
    }

private:
    Trial evaluate(std::vector<double> weights, bool withJacobian)
    {
        const Network network = withWeights(m_network, weights);
        SampleWalk walk(network, m_pull, m_tolerance);
        std::optional<Sensitivity> sensitivity;
        if (withJacobian)
            sensitivity.emplace(network, m_pull);
        Trial trial{std::move(weights)};
        trial.residuals.reserve(m_best.residuals.size());
        double squares = 0;
        for (const Record* record : m_records) {
            const bool like = record->family == Family::Like;
            const float weight = like ? 2 : 1;
            const auto note = [&](const Sensitivity::Point& point, const std::vector<float>& errors) {
                for (int o = 0; o < network.outputs(); ++o) {
                    const float excess = m_stress[like] * errors[o] * errors[o];
                    const float factor = weight * std::sqrt(std::sqrt(1 + excess));
                    const float residual = trial.residuals.emplace_back(-factor * errors[o]);
                    squares += residual * residual;
                    if (sensitivity)
                        sensitivity->addOutputSlopes(o, point, factor * (1 + excess / (2 + 2 * excess)),
                                                     m_jacobian.addRow());
                }
            };
            if (!walk.run(*record, sensitivity ? &*sensitivity : nullptr, note) || !std::isfinite(squares))
                return trial;
        }
        trial.cost =
            squares / static_cast<double>(trial.residuals.size()) +
            m_decay * std::inner_product(trial.weights.begin(), trial.weights.end(), trial.weights.begin(), 0.0);
        return trial;
    }

    Trial evaluateChange(const std::vector<double>& change)
    {
        std::vector<double> weights = m_best.weights;
        std::ranges::transform(weights, change, weights.begin(), std::plus{});
        return evaluate(std::move(weights), false);
    }

    Trial step()
    {
        if (!m_jacobian.factor(m_damping + m_decay))
            return {};
        std::vector<double> decay = m_best.weights;
        for (double& weight : decay)
            weight *= -m_decay;
        std::vector<double> change = m_jacobian.solve(m_best.residuals, decay);
        Trial trial = evaluateChange(change);
        // Solving again with what the linear model failed to foresee bends the step along a curved valley.
        for (int correction = 0; correction < 2 && std::isfinite(trial.cost); ++correction) {
            std::vector<float> residuals = m_jacobian.times(change);
            std::ranges::transform(residuals, trial.residuals, residuals.begin(), std::plus{});
            change = m_jacobian.solve(residuals, decay);
            Trial corrected = evaluateChange(change);
            if (!(corrected.cost < trial.cost))
                break;
            trial = std::move(corrected);
            if (trial.cost < m_best.cost)
                break;
        }
        return trial;
    }

    const Network& m_network;
    const Records& m_records;
    float m_pull;
    double m_decay;
    LeastSquares m_jacobian;
    Trial m_best;
    double m_damping = 1e-4;
    float m_tolerance = fitTolerance;
    std::array<float, 2> m_stress{}; ///< 1/error² where peaks begin, for widened records and for like ones.
};

} // namespace

Network refined(Network network, const Records& records, const RefineSettings& settings, const Progress& progress)
{
    // With a read-out, no state is the output that could be pulled.
    Refiner refiner(network, records, network.hasReadout() ? 0 : settings.pull, settings.decay);
    if (settings.peaks)
        refiner.stressPeaks();
    // Passes that hardly lower the cost any more are not worth their time.
    constexpr std::size_t window = 8;
    std::vector<double> costs;
    while (std::ssize(costs) < settings.passes && refiner.pass()) {
        progress.throwIfCancelled();
        costs.push_back(refiner.cost());
        if (costs.size() > 2 * window && costs.back() > 0.96 * costs[costs.size() - 1 - window])
            break;
    }
    return refiner.network();
}

std::vector<std::vector<float>> worstPoints(const Network& network, const Records& records)
{
    std::vector<std::pair<float, std::vector<float>>> worst;
    SampleWalk walk(network, 0);
    for (const Record* record : records) {
        auto& found = worst.emplace_back(-1.F, std::vector<float>(network.arguments(), 1));
        walk.run(*record, nullptr, [&](const Sensitivity::Point& point, const std::vector<float>& errors) {
            for (const float error : errors) {
                if (std::abs(error) > found.first) {
                    found.first = std::abs(error);
                    std::copy_n(point.u, network.inputs(),
                                std::copy_n(point.x, network.states(), found.second.begin()));
                }
            }
        });
    }
    std::ranges::sort(worst, std::greater{});
    std::vector<std::vector<float>> points;
    for (auto& [error, point] : worst)
        points.push_back(std::move(point));
    return points;
}

} // namespace understudy
