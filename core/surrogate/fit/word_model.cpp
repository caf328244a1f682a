#include "core/surrogate/fit/word_model.h"

#include "core/surrogate/fit/projection.h"
#include "core/surrogate/fit/refine.h"
#include "core/surrogate/step/lanes.h"

#include <deque>
#include <map>

namespace understudy {
namespace {

constexpr double reach = 0.15;
constexpr double decay = 1e-8;

// The model's unit of time is so many edges of an input, so that no weight is large and suffers from the decay.
constexpr double edgesInUnit = 2.7;
// Time constants in that unit.
constexpr float slowLag = 0.3F;
constexpr float quickLag = 0.1F;
constexpr float activityLag = 0.2F;

/// How long a bit takes to switch, within the span in which that can stand for the block's own delays.
double edgeOf(const Record& record, double responseTime)
{
    double edge = 0;
    for (const Waveform& input : record.inputs) {
        for (std::size_t i = 0; i < input.segments().size(); ++i)
            edge = input.segments()[i].c[1] == 0 ? edge : input.endOf(i) - input.segments()[i].start;
    }
    return std::clamp(edge, 0.03 * responseTime, 0.5 * responseTime);
}

/// The usual samples crowd within the edges, which would leave almost no say to the settled levels, nor to the moment
/// after an edge, where the largest errors are.
Record withFurtherSamples(Record record, const Frame& frame)
{
    std::map<double, double> edges; // When each ends, and how long it takes.
    for (const Waveform& input : record.inputs) {
        for (std::size_t i = 0; i < input.segments().size(); ++i) {
            if (input.segments()[i].c[1] != 0)
                edges[input.endOf(i)] = input.endOf(i) - input.segments()[i].start;
        }
    }
    for (const auto& [end, length] : edges) {
        for (const double share : {-0.1, 0.05, 0.12, 0.22, 0.4}) {
            if (end + share * length < record.stop)
                record.samples.push_back(end + share * length);
        }
    }
    constexpr int count = 560;
    for (int k = 0; k < count; ++k)
        record.samples.push_back(record.start + (record.stop - record.start) * (k + 0.5) / count);
    std::ranges::sort(record.samples);
    setTargets(record, frame);
    return record;
}

/// The moves that keep a network's arguments in their order, where `to` has more states, or more inputs after them.
std::vector<ArgumentMove> movesInto(const Network& from, const Network& to)
{
    std::vector<ArgumentMove> moves{{from.arguments() - 1, to.arguments() - 1}};
    for (int j = 0; j + 1 < from.arguments(); ++j)
        moves.push_back({j, j < from.states() ? j : j - from.states() + to.states()});
    return moves;
}

/// The network, with its one input passed through two lags. Each bit can later get its own delay from them.
Network withLags(const Network& network, const Frame& frame)
{
    const int slow = network.states();
    const int quick = slow + 1;
    const int sum = quick + 1;
    Network lagged(frame, network.states() + 2, network.units());
    std::vector<ArgumentMove> moves = movesInto(network, lagged);
    moves.back().to = quick;
    lagged = rearranged(network, lagged, moves);
    float* row = lagged.rate[slow] + lagged.units();
    row[sum] = 1 / slowLag;
    row[slow] = -1 / slowLag;
    row = lagged.rate[quick] + lagged.units();
    row[sum] = row[slow] = 0.5F / quickLag;
    row[quick] = -1 / quickLag;
    return lagged;
}

/// The same function, with the bits as further inputs and a state that tells how many of them are switching: for that
/// moment a bit upsets the block, however little it weighs in the sum.
Network withActivity(const Network& network, const Frame& frame)
{
    // Each bit gets a unit which, less its chord, is zero at both levels and bulges between them.
    constexpr float gain = 1.2F;
    constexpr float offset = 0.8F;
    constexpr float share = 0.5F / activityLag;
    constexpr auto perBit = static_cast<float>(1 / reach);
    const float atHigh = std::tanh(offset + gain);
    const float atLow = std::tanh(offset - gain);

    const int bits = static_cast<int>(frame.inputs.size()) - 1;
    const int activity = network.states();
    Network alert(frame, activity + 1, network.units() + wholeLanes(bits + 1));
    alert = rearranged(network, alert, movesInto(network, alert));
    const int one = alert.arguments() - 1;
    float* row = alert.rate[activity] + alert.units();
    row[activity] = -1 / activityLag;
    for (int bit = 0; bit < bits; ++bit) {
        const int unit = network.units() + bit;
        const int input = one - bits + bit;
        alert.inner[input][unit] = gain * perBit;
        alert.inner[one][unit] = offset;
        alert.rate[activity][unit] = share;
        row[input] = -share * perBit * (atHigh - atLow) / 2;
        row[one] -= share * (atHigh + atLow) / 2;
    }
    for (int unit = network.units() + bits; unit < alert.units(); ++unit)
        alert.inner[activity][unit] = alert.inner[0][unit] =
            1.F / static_cast<float>(unit - network.units() - bits + 1);
    return alert;
}

/// The same function, with steps as long as its errors allow. The quick states' own errors hardly reach the output, so
/// they are scaled down to count for less.
Network hastened(const Network& network, const Records& validation)
{
    constexpr float scale = 0.15F;
    Network scaled(network.frame, network.states(), network.units());
    std::vector<ArgumentMove> moves = movesInto(network, scaled);
    for (ArgumentMove& move : moves)
        move.weight = move.from > 0 && move.from < network.states() ? 1 / scale : 1;
    scaled = rearranged(network, scaled, moves);
    for (int i = 1; i < scaled.states(); ++i) {
        scaled.initial[i] *= scale;
        for (float& weight : std::span(scaled.rate[i], scaled.features()))
            weight *= scale;
    }
    const Errors exact = errorsOf(network, validation);
    for (const float tolerance : {4e-3F, 1e-3F}) {
        scaled.tolerance = tolerance;
        const Errors errors = errorsOf(scaled, validation);
        if (errors.nrmse < 1.1 * exact.nrmse && errors.maxError < 1.1 * exact.maxError)
            return scaled;
    }
    return network;
}

Network fitWords(const Lesson& lesson, const Projection& projection, Random& random)
{
    std::deque<Record> kept;
    const auto projected = [&](Records records, double inputReach) {
        for (const Record*& record : records)
            record = &kept.emplace_back(projection.applied(withFurtherSamples(*record, lesson.frame), inputReach));
        return records;
    };
    const auto inEdgeUnits = [&](Frame frame) {
        frame.timeScale = edgesInUnit * edgeOf(*lesson.training.front(), lesson.frame.timeScale);
        frame.rest *= lesson.frame.timeScale / frame.timeScale;
        return frame;
    };

    // Any model is good enough for this target, so the search ends with its simplest.
    Lesson rough{
        .frame = projection.frame(0), .holdTime = lesson.holdTime, .target = 1e3, .progress = {lesson.progress.stop}};
    const Records sums = projected(lesson.training, 0);
    rough.training.assign(sums.begin(), sums.begin() + std::min<std::ptrdiff_t>(3, std::ssize(sums)));
    rough.validation = projected(lesson.validation, 0);
    Network network = withLags(fitRefined(rough, random.fork()), inEdgeUnits(rough.frame));
    network = refined(network, sums, {.passes = 15, .decay = decay}, lesson.progress);

    const Records training = projected(lesson.training, reach);
    network = withActivity(network, inEdgeUnits(projection.frame(reach)));
    // Each lane of units needs runs to hold it.
    const int rounds = std::clamp(static_cast<int>(training.size()) / 5 + 1, 2, 4);
    Network best = projection.unfolded(network);
    // A largest error of half the target, since these runs hold the hardest changes.
    constexpr double enough = 5;
    double least = INFINITY;
    for (int round = 0; round < rounds && least > enough; ++round) {
        lesson.progress.report(static_cast<double>(round) / rounds, "Fitting");
        if (round > 0)
            network = grown(network, training, random);
        network = refined(network, training, {.passes = 30, .peaks = round > 0, .decay = decay}, lesson.progress);
        const Network own = projection.unfolded(network);
        // The few runs of validation seldom hold the hardest changes, and those of training do.
        const double shortfall = std::max(Validation(own, lesson.validation).shortfall(lesson.target),
                                          Validation(own, lesson.training).shortfall(lesson.target));
        if (shortfall < least) {
            least = shortfall;
            best = own;
        }
    }
    return hastened(best, lesson.validation);
}

} // namespace

Network fitRefinedOrWords(const Lesson& lesson, Random random)
{
    const std::optional<Projection> projection = lesson.onlyWords ? Projection::of(lesson) : std::nullopt;
    return projection ? fitWords(lesson, *projection, random) : fitRefined(lesson, random);
}

} // namespace understudy
