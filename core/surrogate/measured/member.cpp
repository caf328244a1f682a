#include "core/surrogate/measured/member.h"

#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/step/free_run.h"

#include <algorithm>
#include <numeric>

namespace understudy {
namespace {

// A run that is drawn to the measurements has few false minima, so each fit begins with such runs.
constexpr float strongPull = 2;
constexpr float weakPull = 0.3F;

/// The last quarter of the units shape the outputs, as a sensor does. The others drive the states.
int drivingUnits(const Network& network)
{
    return network.units() - network.units() / 4;
}

Network emptyNetwork(const Frame& frame, int states, int units)
{
    Network network(frame, states, units);
    network.readout = Weights(network.outputs(), network.features());
    return network;
}

/// How fast a state moves, going by the linear part.
float paceOf(const Network& network, int state)
{
    const float* linear = network.rate[state] + network.units();
    return std::max(0.05F, std::sqrt(std::inner_product(linear, linear + network.arguments() - 1, linear, 0.F)));
}

} // namespace

double meanSquareOf(const std::vector<float>& errors)
{
    double sum = 0;
    for (const float error : errors)
        sum += double{error} * error;
    return errors.empty() || !std::isfinite(sum) ? INFINITY : sum / static_cast<double>(errors.size());
}

Member::Member(const FitData& data, const Design& design, Part hiddenFold, Random random, const Progress& progress)
    : m_design(design), m_pass{.hiddenFold = hiddenFold}
{
    constexpr int linearStarts = 3;
    RowModel best;
    double least = INFINITY;
    m_design.caution = 1;
    for (int start = 0; start < linearStarts; ++start) {
        drawLinear(data, random);
        listUnknowns();
        descend(data, strongPull, 8, progress);
        descend(data, weakPull, 8, progress);
        if (start == 0 || m_meanSquare < least) {
            least = m_meanSquare;
            best = m_model;
        }
    }
    m_model = best;
    normaliseStates(data);
    listUnknowns();
    descend(data, 0, design.units == 0 ? 40 : 8, progress);
    if (design.units == 0)
        return;
    m_design = design;
    normaliseStates(data);
    addUnits(data, random);
    descend(data, weakPull, 10, progress);
    descend(data, 0, 50, progress);
}

void Member::improve(const FitData& data, bool testIsHidden, int passes, const Progress& progress)
{
    m_pass = {.testIsHidden = testIsHidden};
    descend(data, 0, passes, progress);
}

/// Lags of all speeds between the sampling and the outputs' own, loosely coupled.
void Member::drawLinear(const FitData& data, Random& random)
{
    const auto outputs = static_cast<int>(data.frame.outputs.size());
    const int states = outputs + m_design.hiddenStates;
    m_model = {emptyNetwork(data.frame, states, 0), Weights(static_cast<int>(data.stretches.size()), states)};
    Network& network = m_model.network;
    for (int i = 0; i < states; ++i) {
        const double pace = 1 / random.logUniform(std::clamp(2.0 * data.usualGap, 0.1, 1.0), 3);
        for (int j = 0; j < states + network.inputs(); ++j) {
            const double coupling = j < states ? 0.5 / states : 0.7;
            network.rate[i][j] = static_cast<float>(i == j ? -pace : pace * coupling * random.uniform(-1, 1));
        }
    }
    for (int o = 0; o < outputs; ++o) {
        network.readout[o][o] = 1;
        for (int s = 0; s < m_model.starts.rows; ++s)
            m_model.starts[s][o] = data.stretches[s].outputs[0][o];
    }
}

/// Changes a linear model's hidden states, but not its outputs, so that each spans ±1 and is uncorrelated with those
/// before it. States that nearly repeat each other have huge rates that cancel, of which no weight could be judged.
void Member::normaliseStates(const FitData& data)
{
    Network& network = m_model.network;
    const int constant = network.arguments() - 1;
    for (int i = network.outputs(); i < network.states(); ++i) {
        std::vector<float> visited;
        RowPass{.hiddenFold = m_pass.hiddenFold, .pull = weakPull, .states = &visited}.errors(m_model, data);
        LeastSquares earlier(i + 1);
        std::vector<float> own;
        for (std::size_t k = 0; k < visited.size(); k += network.states()) {
            *std::copy_n(&visited[k], i, earlier.addRow()) = 1;
            own.push_back(visited[k + i]);
        }
        if (own.empty() || !earlier.factor(1e-6))
            return;
        std::vector<double> explained = earlier.solve(own);
        const std::vector<float> fitted = earlier.times(explained);
        Interval range;
        for (std::size_t k = 0; k < own.size(); ++k)
            range.include(own[k] - fitted[k]);
        if (!(range.width() > 1e-3))
            continue;
        explained[i] += std::midpoint(range.low, range.high);

        // The old state is explained·[earlier states, 1] + half·the new one.
        const auto half = static_cast<float>(range.width() / 2);
        for (int j = 0; j <= i; ++j) {
            const auto factor = static_cast<float>(explained[j]);
            for (int row = 0; row < network.states(); ++row)
                network.rate[row][j < i ? j : constant] += factor * network.rate[row][i];
            for (int column = 0; column <= constant && j < i; ++column)
                network.rate[i][column] -= factor * network.rate[j][column];
            for (int s = 0; s < m_model.starts.rows; ++s)
                m_model.starts[s][i] -= factor * (j < i ? m_model.starts[s][j] : 1);
        }
        for (int row = 0; row < network.states(); ++row)
            network.rate[row][i] *= half;
        for (int column = 0; column <= constant; ++column)
            network.rate[i][column] /= half;
        for (int s = 0; s < m_model.starts.rows; ++s)
            m_model.starts[s][i] /= half;
    }
}

/// Each is steepest at a random point of the usual range, and has no effect yet.
void Member::addUnits(const FitData& data, Random& random)
{
    constexpr double steepness = 1.5;
    const Network linear = m_model.network;
    Network& network = m_model.network = emptyNetwork(data.frame, linear.states(), m_design.units);
    for (int i = 0; i < network.states(); ++i)
        std::copy_n(linear.rate[i], linear.features(), network.rate[i] + network.units());
    for (int o = 0; o < network.outputs(); ++o)
        std::copy_n(linear.readout[o], linear.features(), network.readout[o] + network.units());
    const int constant = network.arguments() - 1;
    for (int h = 0; h < network.units(); ++h) {
        const int seen = h < drivingUnits(network) || m_design.direct ? constant : network.states();
        for (int j = 0; j < seen; ++j) {
            network.inner[j][h] = static_cast<float>(random.normal() * steepness / std::sqrt(seen));
            network.inner[constant][h] -= network.inner[j][h] * static_cast<float>(random.uniform(-1, 1));
        }
    }
    listUnknowns();
}

/// Every weight is held near what it is now. Units that were held near zero instead would fade before they are of use.
void Member::listUnknowns()
{
    using In = Unknown::In;
    constexpr float rateSpread = 0.7F;
    constexpr float readoutSpread = 0.7F;
    const Network& network = m_model.network;
    const int constant = network.arguments() - 1;
    const int units = network.units();
    const float linearSpread = units > 0 ? 1 : 3;
    m_unknowns.clear();
    for (int h = 0; h < units; ++h) {
        const bool drives = h < drivingUnits(network);
        // A sensor may clip sharply.
        const float innerSpread = drives ? 1.4F : 3;
        for (int j = 0; j < (drives || m_design.direct ? constant : network.states()); ++j)
            m_unknowns.push_back({In::Inner, j, h, network.inner[j][h], innerSpread});
        m_unknowns.push_back({In::Inner, constant, h, network.inner[constant][h], innerSpread});
        for (int i = 0; i < network.states() && drives; ++i)
            m_unknowns.push_back({In::Rate, i, h, 0, rateSpread * paceOf(network, i)});
        for (int o = 0; o < network.outputs() && !drives; ++o)
            m_unknowns.push_back({In::Readout, o, h, 0, readoutSpread});
    }
    for (int i = 0; i < network.states(); ++i) {
        for (int j = units; j < network.features(); ++j)
            m_unknowns.push_back({In::Rate, i, j, network.rate[i][j], linearSpread * paceOf(network, i)});
        for (int s = 0; s < m_model.starts.rows; ++s)
            m_unknowns.push_back({In::Starts, s, i, m_model.starts[s][i], 1});
    }
    for (int o = 0; o < network.outputs() && m_design.direct; ++o) {
        for (int j = units + network.states(); j < units + constant; ++j)
            m_unknowns.push_back({In::Readout, o, j, network.readout[o][j], 1});
    }
}

/// Levenberg–Marquardt on the posterior under noise of unknown size, log(mean square) + weight·|unknowns|².
/// So the weights are held as firmly as the errors are large, and clean data are fitted closely.
void Member::descend(const FitData& data, float pull, int passes, const Progress& progress)
{
    constexpr double roundOff = 1e-10;
    constexpr int mostTries = 8;
    RowPass trying = m_pass;
    trying.pull = pull;
    LeastSquares slopes(static_cast<int>(m_unknowns.size()), LeastSquares::Precision::Single);
    RowPass sloping = trying;
    sloping.slopes = &slopes;
    sloping.unknowns = m_unknowns;
    const auto offsetsOf = [&](RowModel& model) {
        std::vector<double> offsets;
        for (const Unknown& unknown : m_unknowns)
            offsets.push_back((unknown.of(model) - unknown.usual) / unknown.spread);
        return offsets;
    };

    double damping = 0;
    for (int pass = 0, idle = 0; pass < passes && idle < 3; ++pass) {
        progress.throwIfCancelled();
        slopes.clear();
        const std::vector<float> errors = sloping.errors(m_model, data);
        m_meanSquare = meanSquareOf(errors);
        if (!std::isfinite(m_meanSquare))
            return;
        const double weight = m_design.caution / static_cast<double>(errors.size());
        const auto costOf = [&](RowModel& model, double meanSquare) {
            const std::vector<double> offsets = offsetsOf(model);
            return std::log(meanSquare + roundOff) +
                   weight * std::inner_product(offsets.begin(), offsets.end(), offsets.begin(), 0.0);
        };
        const double cost = costOf(m_model, m_meanSquare);
        const double ridge = weight * (m_meanSquare + roundOff);
        std::vector<double> back = offsetsOf(m_model);
        for (double& offset : back)
            offset *= -ridge;
        damping = pass == 0 ? m_meanSquare + roundOff : damping / 3;
        for (int tries = 0;; ++tries, damping *= 4) {
            if (tries == mostTries)
                return;
            if (!slopes.factor(ridge + damping))
                continue;
            const std::vector<double> step = slopes.solve(errors, back);
            RowModel next = m_model;
            for (std::size_t p = 0; p < step.size(); ++p)
                m_unknowns[p].of(next) += static_cast<float>(step[p]) * m_unknowns[p].spread;
            const double meanSquare = meanSquareOf(trying.errors(next, data));
            if (const double gain = cost - costOf(next, meanSquare); gain > 0) {
                idle = gain < 1e-3 ? idle + 1 : 0;
                m_model = std::move(next);
                m_meanSquare = meanSquare;
                break;
            }
        }
    }
}

} // namespace understudy
