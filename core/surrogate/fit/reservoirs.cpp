#include "core/surrogate/fit/candidates.h"
#include "core/surrogate/fit/corpus.h"
#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/step/lanes.h"
#include "core/surrogate/vary/variation.h"

namespace understudy {
namespace {

/// What the search chooses for a random reservoir.
struct Scales {
    double coupling = 0; ///< Below 1, so that the reservoir forgets its past.
    double inputGain = 0;
    double bias = 0;
    double shortest = 0; ///< Time constants, in T0.
    double longest = 0;

    Scales(const Lesson& lesson, Random& random)
        : coupling(random.uniform(0.1, 0.9)), inputGain(random.logUniform(0.7, 4)), bias(random.logUniform(0.5, 2.5)),
          shortest(random.logUniform(0.04, 0.4)), longest(random.logUniform(0.6, std::clamp(lesson.holdTime, 2.0, 6.0)))
    {
    }
};

Network leakyNetwork(const Frame& frame, int states, int units)
{
    Network network(frame, states, units);
    network.stepping = Network::Stepping::Leaky;
    network.readout = Weights(network.outputs(), network.features());
    return network;
}

/// Turns a row that holds a state's target into τ·x′ = target − x.
void setTimeConstant(Network& network, int state, double tau)
{
    network.rate[state][network.units() + state] = -1;
    for (int j = 0; j < network.features(); ++j)
        network.rate[state][j] /= static_cast<float>(tau);
}

/// Random weights on [u, 1], `stride` apart.
void drawDrive(float* weights, int stride, int inputs, const Scales& scales, Random& random)
{
    for (int j = 0; j < inputs; ++j, weights += stride)
        *weights = static_cast<float>(scales.inputGain * random.normal() / std::sqrt(inputs));
    *weights = static_cast<float>(scales.bias * random.normal());
}

/// Eq. 8 and 9: τ·v′ = −v + A·tanh(v) + B·u + b on a square grid, with A over each cell's 3×3 neighbourhood.
Network drawCellular(const Frame& frame, int side, const Scales& scales, Random& random)
{
    const int cells = side * side;
    Network network = leakyNetwork(frame, cells, cells);
    for (int i = 0; i < cells; ++i) {
        network.inner[i][i] = 1;
        for (int k = 0; k < cells; ++k) {
            if (std::abs(k / side - i / side) <= 1 && std::abs(k % side - i % side) <= 1)
                network.rate[i][k] = static_cast<float>(scales.coupling * random.normal() / 3);
        }
        drawDrive(network.rate[i] + cells + cells, 1, network.inputs(), scales, random);
        setTimeConstant(network, i, random.logUniform(scales.shortest, scales.longest));
    }
    return network;
}

/// Eq. 6, with a leak in place of the replayed solution: τ·r′ = −r + tanh(A·r + W·u + b).
Network drawDense(const Frame& frame, int side, const Scales& scales, Random& random)
{
    const int size = side * side;
    Network network = leakyNetwork(frame, size, size);
    for (int i = 0; i < size; ++i) {
        for (int k = 0; k < size; ++k)
            network.inner[k][i] = static_cast<float>(scales.coupling * random.normal() / side);
        drawDrive(network.inner[size] + i, size, network.inputs(), scales, random);
        network.rate[i][i] = 1;
        setTimeConstant(network, i, random.logUniform(scales.shortest, scales.longest));
    }
    return network;
}

/// Eq. 7: one least-squares problem over all records. Returns false if the reservoir runs away.
bool fitReadout(Network& network, const Records& records, const Lesson& lesson)
{
    // What an input reaches at once may only be read if the real block passes on jumps too.
    std::vector<bool> unread(network.features());
    for (int j = network.states(); j + 1 < network.arguments() && lesson.feedthrough.rows == 0; ++j) {
        unread[network.units() + j] = true;
        for (int h = 0; h < network.units(); ++h)
            unread[h] = unread[h] || network.inner[j][h] != 0;
    }
    std::fill_n(unread.begin() + network.units() + network.states() + lesson.ports,
                network.units() > 0 ? lesson.parameters : 0, true);
    LeastSquares problem(network.features());
    std::vector<std::vector<float>> targets(network.outputs());
    const auto integrator = Integrator::create(network, network.tolerance);
    std::vector<float> x(integrator->state().size());
    for (const Record* record : records) {
        lesson.progress.throwIfCancelled();
        if (!integrator->start(record->start, record->firstInputs()))
            return false;
        InputCursor cursor(network.frame.inputs, record->inputs, record->start);
        for (const double time : record->samples) {
            if (!integrator->reach(time, cursor, record->stop, x.data()))
                return false;
            float* row = problem.addRow();
            float* u = std::copy_n(x.begin(), network.states(), row + network.units());
            cursor.values(time, u);
            u[network.inputs()] = 1;
            std::copy_n(integrator->units(x.data(), u), network.units(), row);
            for (int j = 0; j < network.features(); ++j)
                row[j] = unread[j] ? 0 : row[j];
        }
        for (int o = 0; o < network.outputs(); ++o)
            targets[o].insert(targets[o].end(), record->targets[o], record->targets[o] + record->targets.columns);
    }
    // A smaller ridge gives weights so large that they magnify the integrator's own error.
    if (!problem.factor(1e-8))
        return false;
    for (int o = 0; o < network.outputs(); ++o)
        std::ranges::copy(problem.solve(targets[o]), network.readout[o]);
    return true;
}

using Draw = Network (*)(const Frame&, int side, const Scales&, Random&);

/// The first of the records, until they hold so many samples.
Records firstOf(Records records, std::size_t samples)
{
    std::size_t count = 0;
    for (std::size_t sum = 0; count < records.size() && (sum < samples || count < 2); ++count)
        sum += records[count]->samples.size();
    records.resize(count);
    return records;
}

/// Searches the scales on a small reservoir and a few records, then grows it until it is accurate enough.
Network searchReservoir(const Lesson& lesson, Random random, Draw draw, std::initializer_list<int> sides)
{
    constexpr int draws = 16;
    const Records training = firstOf(ofFamilies(lesson.training, Family::Like, Family::Like), 8000);
    const Records validation = ofFamilies(lesson.validation, Family::Like, Family::Like);
    const auto errorAfterFit = [&](Network& network, const Records& fitted, const Records& tried) {
        return fitReadout(network, fitted, lesson) ? errorsOf(network, tried).maxError : INFINITY;
    };

    Scales bestScales(lesson, random);
    Network best = draw(lesson.frame, *sides.begin(), bestScales, random);
    double leastError = INFINITY;
    for (int k = 0; k < draws; ++k) {
        const Scales scales(lesson, random);
        Network network = draw(lesson.frame, *sides.begin(), scales, random);
        const double error = errorAfterFit(network, firstOf(training, 1000), firstOf(validation, 400));
        if (error < leastError) {
            leastError = error;
            bestScales = scales;
            best = std::move(network);
        }
    }
    leastError = errorAfterFit(best, training, validation);
    for (const auto* side = sides.begin() + 1; side != sides.end() && leastError > lesson.target / 10; ++side) {
        Network network = draw(lesson.frame, *side, bestScales, random);
        if (const double error = errorAfterFit(network, training, validation); error < leastError) {
            leastError = error;
            best = std::move(network);
        }
    }
    return best;
}

std::vector<Record> rerunAt(const ParameterPoint& point, const Records& records, std::size_t most, const Lesson& lesson)
{
    std::vector<Record> runs;
    for (const Record* record : ofFamilies(records, Family::Like, Family::Like)) {
        if (runs.size() < most)
            runs.push_back(lesson.rerun(*record, point));
    }
    return runs;
}

/// Algorithm 1: one reservoir, a read-out for each point of a Latin hypercube, and a polynomial through those.
/// Every point gets the same inputs, without which neighbouring read-outs would not blend.
Network searchOverParameters(const Lesson& lesson, Random random, Draw draw, std::initializer_list<int> sides)
{
    constexpr std::size_t inputsAtEachPoint = 8;
    constexpr double negligible = 0x1p-40;
    if (lesson.parameters == 0)
        return searchReservoir(lesson, random, draw, sides);
    const ParameterPoint centre(lesson.parameters);
    const std::vector<Record> training = rerunAt(centre, lesson.training, inputsAtEachPoint, lesson);
    const std::vector<Record> validation = rerunAt(centre, lesson.validation, inputsAtEachPoint / 2, lesson);
    Lesson central = lesson;
    central.training = recordsOf(training);
    central.validation = recordsOf(validation);
    Network network = searchReservoir(central, random, draw, sides);
    // At the centre the parameters are 0, so this leaves the reservoir as it was searched.
    for (int j = network.states() + lesson.ports; j < network.states() + lesson.ports + lesson.parameters; ++j) {
        std::fill_n(network.inner[j], network.units(), 0.F);
        for (int i = 0; i < network.states(); ++i)
            network.rate[i][network.units() + j] = 0;
    }

    // The same points for every kind of reservoir, so that the real block's runs come from the library.
    Random design(lesson.parameters);
    const std::vector<ParameterPoint> points =
        latinHypercube(lesson.parameters, 2 + 6 * lesson.parameters, design, true);
    std::vector<std::vector<double>> readouts;
    for (const ParameterPoint& point : points) {
        const std::vector<Record> runs = rerunAt(point, lesson.training, inputsAtEachPoint, lesson);
        if (!fitReadout(network, recordsOf(runs), lesson))
            return network;
        // The outputs decide the degree. Weights that hardly matter to them differ at random from point to point.
        std::vector<double>& values = readouts.emplace_back();
        for (const float weight : network.readout.values)
            values.push_back(negligible * weight);
        for (std::size_t k = 0; k < runs.size(); ++k) {
            for (int o = 0; o < network.outputs(); ++o) {
                for (const double time : training[k].samples)
                    values.push_back(network.frame.outputs[o].toUnit(runs[k].outputs[o].at(time)));
            }
        }
    }
    const Polynomial both = fitPolynomial(points, readouts);
    network.interpolated = {both.degree};
    for (std::size_t k = 0; k < both.factors.size(); ++k) {
        if (k % readouts[0].size() < network.readout.values.size())
            network.interpolated.factors.push_back(both.factors[k] / negligible);
    }
    network.firstParameter = lesson.ports;
    network.parameters = lesson.parameters;
    return network;
}

} // namespace

Network fitCellular(const Lesson& lesson, Random random)
{
    return searchOverParameters(lesson, random, drawCellular, {6, 10});
}

Network fitDense(const Lesson& lesson, Random random)
{
    return searchOverParameters(lesson, random, drawDense, {4, 7});
}

Network fitLinear(const Lesson& lesson, Random random)
{
    constexpr int filters = 8;
    const int inputs = static_cast<int>(lesson.frame.inputs.size());
    Network network = leakyNetwork(lesson.frame, filters * inputs, 0);
    const double shortest = random.logUniform(0.03, 0.06);
    for (int i = 0; i < network.states(); ++i) {
        network.rate[i][network.states() + i / filters] = 1;
        setTimeConstant(network, i, shortest * std::pow(2 * lesson.holdTime / shortest, i % filters / (filters - 1.0)));
        // A block that does not start settled usually starts at rest, as after an input of 0.
        if (const double zero = lesson.frame.inputs[i / filters].toUnit(0.0); std::abs(zero) < 2)
            network.initial[i] = static_cast<float>(zero);
    }
    fitReadout(network, lesson.training, lesson);
    return network;
}

} // namespace understudy
