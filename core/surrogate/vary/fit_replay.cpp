#include "core/surrogate/vary/fit_replay.h"

#include "core/base/error.h"
#include "core/surrogate/fit/random.h"
#include "core/surrogate/step/guarded_network.h"

namespace understudy {
namespace {

using Rows = std::vector<std::vector<double>>;

constexpr double fine = 4e-7; ///< What the table may leave out, in units in which a range is 2.
constexpr std::size_t mostPieces = 100'000;
constexpr std::size_t mostTableValues = 4'000'000;
constexpr std::size_t mostFeatures = 200;

std::vector<Scale> scalesOf(const std::vector<Solution>& solutions)
{
    std::vector<Scale> scales;
    for (std::size_t o = 0; o < solutions[0].outputs.size(); ++o) {
        Interval range;
        for (const Solution& solution : solutions)
            range.include(rangeOf(solution.outputs[o]));
        const double centre = (range.low + range.high) / 2;
        const bool moves = range.width() > 1e-7 * std::abs(centre);
        scales.push_back({centre, moves ? range.width() / 2 : centre == 0 ? 1 : std::abs(centre)});
    }
    return scales;
}

/// Lays the table's pieces, and reads the solutions on them.
class Grid {
public:
    explicit Grid(const std::vector<Solution>& solutions) : m_solutions(solutions)
    {
        m_replay.outputs = scalesOf(solutions);
        m_replay.landmarks = solutions[0].landmarks;
        alignEvents();
        // The nominal run and a few others tell where the detail is.
        for (const Solution& solution : guides()) {
            for (const Waveform& output : solution.outputs) {
                for (const Waveform::Segment& segment : output.segments())
                    m_steps.push_back(warpTime(segment.start, landmarksOf(solution), m_replay.landmarks));
            }
        }
        std::ranges::sort(m_steps);
        m_steps.erase(std::unique(m_steps.begin(), m_steps.end()), m_steps.end());
        m_replay.knots = {m_replay.landmarks[0]};
        for (std::size_t k = 1; k < m_replay.landmarks.size(); ++k)
            layUpTo(m_replay.landmarks[k], 0);
    }

    /// Without features and read-out.
    const Replay& replay() const { return m_replay; }

    std::vector<double> atNodes(const Solution& solution, std::size_t output) const
    {
        std::vector<double> values;
        for (std::size_t i = 0; i + 1 < m_replay.knots.size(); ++i)
            std::ranges::copy(piece(solution, output, m_replay.knots[i], m_replay.knots[i + 1]),
                              std::back_inserter(values));
        return values;
    }

private:
    std::span<const Solution> guides() const
    {
        return std::span(m_solutions).first(std::min<std::size_t>(m_solutions.size(), 6));
    }

    /// Events can be followed only if every run has as many.
    void alignEvents()
    {
        const std::vector<double>& nominal = m_replay.landmarks;
        std::vector<ParameterPoint> points;
        Rows shifts;
        for (const Solution& solution : m_solutions) {
            if (solution.landmarks.size() != nominal.size())
                return;
            points.push_back(solution.point);
            std::vector<double>& shift = shifts.emplace_back();
            for (std::size_t k = 1; k + 1 < nominal.size(); ++k)
                shift.push_back(solution.landmarks[k] - nominal[k]);
        }
        m_replay.shifts = fitPolynomial(points, shifts);
    }

    const std::vector<double>& landmarksOf(const Solution& solution) const
    {
        return m_replay.shifts.factors.empty() ? m_replay.landmarks : solution.landmarks;
    }

    double read(const Solution& solution, std::size_t output, double time, bool fromLeft = false) const
    {
        const double own = warpTime(time, m_replay.landmarks, landmarksOf(solution));
        const Waveform& signal = solution.outputs[output];
        // An event may be a rounding error away from its landmark.
        const std::size_t segment = signal.segmentAt(own + (fromLeft ? -2 : 2) * instantWidth(own));
        return m_replay.outputs[output].toUnit(signal.segments()[segment].at(own));
    }

    std::array<double, 5> piece(const Solution& solution, std::size_t output, double from, double to) const
    {
        std::array<double, 5> values{};
        for (std::size_t k = 0; k < values.size(); ++k)
            values[k] = read(solution, output, std::lerp(from, to, Replay::nodes[k]), k + 1 == values.size());
        return values;
    }

    bool follows(double from, double to, std::span<const double> steps) const
    {
        for (const Solution& solution : guides()) {
            for (std::size_t o = 0; o < solution.outputs.size(); ++o) {
                const Waveform::Segment quartic = throughNodes(from, to, piece(solution, o, from, to));
                const auto near = [&](double time) {
                    return std::abs(quartic.at(time) - read(solution, o, time)) < fine;
                };
                const std::array between{std::lerp(from, to, 0.07), std::lerp(from, to, 0.33),
                                         std::lerp(from, to, 0.67), std::lerp(from, to, 0.93)};
                if (!std::ranges::all_of(between, near) || !std::ranges::all_of(steps, near))
                    return false;
            }
        }
        return true;
    }

    /// Halving the solver's own steps finds a transient however brief it is.
    void layUpTo(double to, int halvings)
    {
        const double from = m_replay.knots.back();
        const double margin = 16 * instantWidth(std::max(-from, to));
        const auto first = std::ranges::upper_bound(m_steps, from + margin);
        const std::span<const double> steps(first, std::lower_bound(first, m_steps.end(), to - margin));
        if (halvings < 2 && to - from > 4 * margin && !follows(from, to, steps)) {
            halvings += steps.empty() ? 1 : 0;
            layUpTo(steps.empty() ? (from + to) / 2 : steps[steps.size() / 2], halvings);
            layUpTo(to, halvings);
        } else if (m_replay.knots.push_back(to); m_replay.knots.size() > mostPieces) {
            throw Error("cannot be trained: its outputs need more than " + std::to_string(mostPieces) +
                        " pieces; train it on a shorter run");
        }
    }

    const std::vector<Solution>& m_solutions;
    Replay m_replay;
    std::vector<double> m_steps;
};

/// Eq. 3 with a leak: τ·r′ = −r + tanh(A·r + W·x(p*, t) + b), with time constants over all of the table's scales.
class Reservoir {
public:
    static constexpr std::size_t size = 80;

    Reservoir(const std::vector<double>& knots, std::size_t outputs, Random& random) : m_weights(size), m_r(size)
    {
        double shortest = INFINITY;
        for (std::size_t i = 0; i + 1 < knots.size(); ++i)
            shortest = std::min(shortest, knots[i + 1] - knots[i]);
        for (std::vector<double>& row : m_weights) {
            m_taus.push_back(random.logUniform(shortest, knots.back() - knots.front()));
            for (std::size_t k = 0; k < size + outputs + 1; ++k)
                row.push_back(random.normal() * (k < size ? 0.2 / std::sqrt(size) : 0.5 / std::sqrt(outputs)));
        }
    }

    const std::vector<double>& state() const { return m_r; }

    /// An exponential step of second order, over which x goes from `first` to `last`.
    void step(double length, const std::vector<double>& first, const std::vector<double>& last)
    {
        const std::vector<double> before = drive(first);
        for (std::size_t h = 0; h < size; ++h)
            m_r[h] -= std::expm1(-length / m_taus[h]) * (before[h] - m_r[h]);
        const std::vector<double> after = drive(last);
        for (std::size_t h = 0; h < size; ++h)
            m_r[h] += (1 + std::expm1(-length / m_taus[h]) * m_taus[h] / length) * (after[h] - before[h]);
    }

private:
    std::vector<double> drive(const std::vector<double>& x) const
    {
        std::vector<double> targets;
        for (const std::span<const double> row : m_weights)
            targets.push_back(std::tanh(dot(m_r, row) + dot(x, row.subspan(size)) + row.back()));
        return targets;
    }

    Rows m_weights;
    std::vector<double> m_taus;
    std::vector<double> m_r;
};

/// Each of the reservoir's states at the table's nodes.
Rows reservoirResponse(const Replay& replay, const Rows& nominal, Random& random, const Progress& progress)
{
    constexpr auto nodes = Replay::nodes;
    const auto steps = static_cast<int>(std::clamp<std::size_t>(8000 / replay.nodeCount(), 1, 16));
    Reservoir reservoir(replay.knots, nominal.size(), random);
    Rows response(Reservoir::size);
    for (std::size_t i = 0; i + 1 < replay.knots.size(); ++i) {
        progress.throwIfCancelled();
        const auto nominalAt = [&](double share) {
            std::vector<double> x;
            for (const std::span<const double> output : nominal)
                x.push_back(throughNodes(0, 1, output.subspan(i * nodes.size())).at(share));
            return x;
        };
        for (std::size_t k = 0; k < nodes.size(); ++k) {
            for (int j = 0; j < steps && k > 0; ++j) {
                const double part = (nodes[k] - nodes[k - 1]) / steps;
                reservoir.step(part * (replay.knots[i + 1] - replay.knots[i]), nominalAt(nodes[k - 1] + j * part),
                               nominalAt(nodes[k - 1] + (j + 1) * part));
            }
            for (std::size_t h = 0; h < Reservoir::size; ++h)
                response[h].push_back(reservoir.state()[h]);
        }
    }
    return response;
}

/// The read-outs of Eq. 4, by a QR decomposition that takes in one feature at a time.
class Projection {
public:
    Projection(const Grid& grid, const std::vector<Solution>& solutions) : m_replay(grid.replay())
    {
        for (const Solution& solution : solutions) {
            m_points.push_back(solution.point);
            for (std::size_t o = 0; o < solution.outputs.size(); ++o)
                m_residuals.push_back(grid.atNodes(solution, o));
        }
        m_weights.resize(m_residuals.size());
    }

    /// For each solution and each of its outputs, what the features leave of it.
    const Rows& residuals() const { return m_residuals; }

    /// Returns false if it adds nothing, or there is no room for it.
    bool add(std::vector<double> feature)
    {
        const std::size_t count = m_replay.featureCount();
        if (count >= mostFeatures || m_replay.features.size() + feature.size() > mostTableValues)
            return false;
        for (std::size_t k = 0; k < 2 * count; ++k)
            addScaled(feature, -dot(m_replay.feature(k % count), feature), m_replay.feature(k % count));
        const double length = std::sqrt(dot(feature, feature));
        if (length < fine)
            return false;
        for (double& value : feature)
            m_replay.features.push_back(value /= length);
        for (std::size_t i = 0; i < m_residuals.size(); ++i)
            addScaled(m_residuals[i], -m_weights[i].emplace_back(dot(m_residuals[i], feature)), feature);
        return true;
    }

    bool addWorstResidual()
    {
        const auto worst = std::ranges::max_element(m_residuals, {}, [](const auto& row) { return dot(row, row); });
        return std::ranges::any_of(*worst, [](double value) { return std::abs(value) > fine; }) && add(*worst);
    }

    Replay interpolated(int highestDegree = Polynomial::highestDegree) const
    {
        Rows readouts(m_points.size());
        for (std::size_t i = 0; i < m_weights.size(); ++i)
            std::ranges::copy(m_weights[i], std::back_inserter(readouts[i / m_replay.outputs.size()]));
        Replay replay = m_replay;
        replay.readout = fitPolynomial(m_points, readouts, highestDegree);
        return replay;
    }

private:
    Replay m_replay;
    std::vector<ParameterPoint> m_points;
    Rows m_residuals;
    Rows m_weights;
};

} // namespace

std::vector<ReplayCandidate> fitReplays(const std::vector<Solution>& solutions, Random random, const Progress& progress)
{
    const Grid grid(solutions);
    Projection projection(grid, solutions);
    const Rows nominal(projection.residuals().begin(),
                       projection.residuals().begin() + std::ssize(solutions[0].outputs));
    projection.add(std::vector<double>(grid.replay().nodeCount(), 1));
    for (const std::vector<double>& output : nominal)
        projection.add(output);
    std::vector<ReplayCandidate> fits{{"linear", "linear baseline", projection.interpolated(1)}};

    Projection classic = projection;
    for (const std::vector<double>& state : reservoirResponse(grid.replay(), nominal, random, progress)) {
        progress.throwIfCancelled();
        classic.add(state);
    }
    fits.push_back({"dense", "classic CTESN", classic.interpolated()});

    while (projection.addWorstResidual())
        progress.throwIfCancelled();
    fits.push_back({"refined", "learned features", projection.interpolated()});
    return fits;
}

std::vector<Waveform> alignedWith(const Solution& truth, const Replay& replay)
{
    const std::vector<double> own = replay.landmarksAt(truth.point);
    const double near = 1e-5 * (own.back() - own.front());
    std::vector<Waveform> outputs = replay.at(truth.point);
    if (own.size() == 2 ||
        !std::ranges::equal(own, truth.landmarks, [&](double a, double b) { return std::abs(a - b) <= near; }))
        return outputs;
    for (Waveform& output : outputs) {
        Waveform aligned;
        for (Waveform::Segment segment : output.segments()) {
            segment.start = warpTime(segment.start, own, truth.landmarks);
            aligned.append(segment, output.end());
        }
        output = std::move(aligned);
    }
    return outputs;
}

} // namespace understudy
