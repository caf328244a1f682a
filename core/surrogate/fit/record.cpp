#include "core/surrogate/fit/record.h"

namespace understudy {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Every segment's start, with points between, so that straight lines through them follow all signals.
std::vector<double> fineTimes(const Record& record)
{
    constexpr int evenPoints = 100;
    std::vector<double> starts;
    for (int k = 0; k <= evenPoints; ++k)
        starts.push_back(record.start + (record.stop - record.start) * k / evenPoints);
    for (const auto* signals : {&record.inputs, &record.outputs}) {
        for (const Waveform& signal : *signals) {
            for (const Waveform::Segment& segment : signal.segments())
                starts.push_back(segment.start);
        }
    }
    std::ranges::sort(starts);
    std::vector<double> times;
    for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
        const double gap = starts[i + 1] - starts[i];
        for (int k = 0; k < 4 && gap > 8 * instantWidth(starts[i]); ++k)
            times.push_back(starts[i] + gap * k / 4);
    }
    std::erase_if(times, [&](double time) { return time < record.start || time >= record.stop; });
    return times;
}

/// The start, and where an input jumps or bends sharply.
std::vector<double> cornerTimes(const Record& record)
{
    std::vector<double> times{record.start};
    for (const Waveform& input : record.inputs) {
        for (const std::size_t corner : input.corners())
            times.push_back(input.segments()[corner].start);
    }
    std::ranges::sort(times);
    return times;
}

std::vector<std::vector<double>> inUnits(const std::vector<Waveform>& signals, const std::vector<Scale>& scales,
                                         const std::vector<double>& times)
{
    std::vector<std::vector<double>> all(signals.size(), std::vector<double>(times.size()));
    for (std::size_t j = 0; j < signals.size(); ++j) {
        signals[j].sample(times, all[j]);
        for (double& value : all[j])
            value = scales[j].toUnit(value);
    }
    return all;
}

} // namespace

std::vector<double> Record::firstInputs() const
{
    std::vector<double> values;
    for (const Waveform& input : inputs)
        values.push_back(input.at(start));
    return values;
}

void chooseSamples(Record& record, const Frame& frame)
{
    // In units in which a range is 2.
    constexpr double inputMove = 0.3;
    constexpr double outputMove = 0.16;
    constexpr double bend = 0.005;
    constexpr std::size_t mostSamples = 1500;

    const std::vector<double> times = fineTimes(record);
    const auto u = inUnits(record.inputs, frame.inputs, times);
    const auto y = inUnits(record.outputs, frame.outputs, times);
    const double longestGap = (record.stop - record.start) / 60;
    const std::vector<double> corners = cornerTimes(record);
    // A response may begin with a toe that is too slight to count as a bend, so gaps grow gradually after a corner.
    // The corners of a word's many bits would use up all samples.
    constexpr std::size_t mostInputsWithToes = 3;
    const auto gapAllowed = [&](double time) {
        if (record.inputs.size() > mostInputsWithToes)
            return longestGap;
        const double age = time - *std::prev(std::ranges::upper_bound(corners, time));
        return std::min(longestGap, std::max(frame.timeScale / 50, 1.5 * age));
    };
    const auto tooFar = [&](std::size_t from, std::size_t to) {
        const auto middle = static_cast<std::size_t>(
            std::lower_bound(&times[from], &times[to], (times[from] + times[to]) / 2) - times.data());
        const auto bent = [&](const std::vector<double>& v, std::size_t at) {
            const double share = (times[at] - times[from]) / (times[to] - times[from]);
            return std::abs(v[from] + share * (v[to] - v[from]) - v[at]) > bend;
        };
        return times[to] - times[from] > std::min(gapAllowed(times[from]), gapAllowed(times[to])) ||
               std::ranges::any_of(u, [&](const auto& v) { return std::abs(v[to] - v[from]) > inputMove; }) ||
               std::ranges::any_of(y, [&](const auto& v) {
                   return std::abs(v[to] - v[from]) > outputMove || bent(v, middle) || bent(v, (from + to) / 2);
               });
    };
    std::vector<double> kept{times.front()};
    for (std::size_t last = 0, k = 1; k + 1 < times.size(); ++k) {
        if (tooFar(last, k + 1)) {
            kept.push_back(times[k]);
            last = k;
        }
    }
    kept.push_back(times.back());
    const std::size_t stride = kept.size() / mostSamples + 1;
    record.samples.clear();
    for (std::size_t k = 0; k < kept.size(); k += stride)
        record.samples.push_back(kept[k]);
    setTargets(record, frame);
}

void setTargets(Record& record, const Frame& frame)
{
    const auto targets = inUnits(record.outputs, frame.outputs, record.samples);
    record.targets = Weights(static_cast<int>(targets.size()), static_cast<int>(record.samples.size()));
    for (int o = 0; o < record.targets.rows; ++o)
        std::ranges::copy(targets[o], record.targets[o]);
}

std::int64_t mostTrialsFor(const Record& record)
{
    std::size_t detail = record.samples.size();
    for (const Waveform& input : record.inputs)
        detail += input.segments().size();
    return 5000 + 40 * static_cast<std::int64_t>(detail);
}

Prediction predict(const Network& network, const Record& record, std::span<Interval> visited, float looseness)
{
    FreeRun run(network, looseness);
    run.setMostTrials(mostTrialsFor(record));
    run.noteStatesIn(visited);
    std::vector<double> first(network.outputs());
    std::vector<Waveform> outputs(network.outputs());
    if (run.start(record.start, record.firstInputs(), first) != FreeRun::Outcome::Done ||
        run.advance(record.inputs, record.stop, outputs) != FreeRun::Outcome::Done)
        return {};
    return {std::move(outputs), run.operations()};
}

Deviation deviationOf(const Waveform& prediction, const Waveform& truth)
{
    Deviation deviation;
    double from = truth.start();
    for (std::size_t i = 0, j = 0; i < prediction.segments().size() && j < truth.segments().size();) {
        const double to = std::min(prediction.endOf(i), truth.endOf(j));
        // The two-point Gauss rule. Its points avoid the ends, where one of the two may already have jumped.
        for (const double share : {0.2113248654, 0.7886751346}) {
            const double time = from + share * (to - from);
            const double error = std::abs(prediction.segments()[i].at(time) - truth.segments()[j].at(time));
            deviation.meanSquare += error * error * (to - from) / 2;
            if (to - from > instantWidth(to))
                deviation.largest = std::max(deviation.largest, std::isnan(error) ? infinity : error);
        }
        i += prediction.endOf(i) <= to ? 1 : 0;
        j += truth.endOf(j) <= to ? 1 : 0;
        from = to;
    }
    deviation.meanSquare /= truth.end() - truth.start();
    return deviation;
}

Errors errorsOf(const Network& network, const Records& records)
{
    Errors errors;
    std::vector<double> meanSquares(network.outputs());
    const auto count = static_cast<double>(records.size());
    for (const Record* record : records) {
        const Prediction prediction = predict(network, *record);
        if (prediction.outputs.empty())
            return {infinity, infinity, infinity};
        errors.operations += prediction.operations / count;
        for (int o = 0; o < network.outputs(); ++o) {
            const Deviation deviation = deviationOf(prediction.outputs[o], record->outputs[o]);
            const double range = 2 * network.frame.outputs[o].half;
            meanSquares[o] += deviation.meanSquare / count;
            errors.nrmse = std::max(errors.nrmse, std::sqrt(meanSquares[o]) / range);
            errors.maxError = std::max(errors.maxError, deviation.largest / range);
        }
    }
    return errors;
}

Records ofFamilies(const Records& records, Family narrowest, Family widest)
{
    Records chosen = records;
    std::erase_if(chosen, [&](const Record* record) { return record->family < narrowest || record->family > widest; });
    return chosen;
}

Validation::Validation(const Network& network, const Records& records)
    : like(errorsOf(network, ofFamilies(records, Family::Like, Family::Like))),
      widened(errorsOf(network, ofFamilies(records, Family::Retimed, Family::Beyond)))
{
}

double Validation::shortfall(double target) const
{
    const double onLike = std::max(10 * like.maxError, 50 * like.nrmse) / target;
    const double onWidened = std::max(4 * widened.maxError, 40 * widened.nrmse) / target;
    constexpr double outOfReach = 10;
    return std::max(onLike, std::min(onWidened, outOfReach + onLike / outOfReach));
}

} // namespace understudy
