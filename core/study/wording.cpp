#include "core/study/wording.h"

#include "core/base/text.h"
#include "core/study/train.h"
#include "core/surrogate/step/guarded_network.h"

#include <cmath>

namespace understudy {
namespace {

std::vector<std::string> rulesOf(const PaceLimit& limit)
{
    const Pace& pace = limit.pace;
    std::vector<std::string> levels;
    for (const double level : limit.levels)
        levels.push_back(roundedText(level, 4));
    std::vector<std::string> rules;
    if (pace.longestDwell < unlimited && limit.wanders) {
        rules.push_back("moving by " + roundedText(limit.stride, 2) + " at least every " +
                        durationText(pace.longestDwell) + (levels.empty() ? "" : ", except at " + listed(levels)));
    } else if (pace.longestDwell < unlimited) {
        rules.push_back("only at " + listed(levels) + ", with edges of up to " + durationText(pace.longestDwell));
    }
    if (pace.shortestStride > 0)
        rules.push_back("no steeper than " + roundedText(limit.stride, 2) + " in " + durationText(pace.shortestStride));
    if (pace.shortestTurn > 0)
        rules.push_back("turning back at most every " + durationText(pace.shortestTurn));
    return rules;
}

} // namespace

std::string durationText(double seconds)
{
    for (const auto& [size, unit] : {std::pair(1.0, " s"), {1e-3, " ms"}, {1e-6, " µs"}, {1e-9, " ns"}}) {
        if (std::abs(seconds) >= size || seconds == 0)
            return roundedText(seconds / size, seconds >= 999.5 * size ? 4 : 3) + unit;
    }
    return roundedText(seconds * 1e12, 3) + " ps";
}

std::vector<std::string> timingInWords(const GuardedNetwork& guarded)
{
    // The bits of a word keep the same rules, and share their lines.
    std::vector<std::pair<std::string, std::vector<std::string>>> inputsOfRule;
    for (std::size_t j = 0; j < guarded.envelope.paces.size(); ++j) {
        for (const std::string& rule : rulesOf(guarded.envelope.paces[j])) {
            auto found = std::ranges::find(inputsOfRule, rule, [](const auto& entry) { return entry.first; });
            if (found == inputsOfRule.end())
                found = inputsOfRule.insert(found, {rule, {}});
            found->second.push_back(guarded.inputNames[j]);
        }
    }
    std::vector<std::string> lines;
    for (const auto& [rule, inputs] : inputsOfRule)
        lines.push_back(listed(inputs) + " " + rule);
    if (guarded.envelope.longestRun < unlimited)
        lines.push_back("runs of up to " + durationText(guarded.envelope.longestRun));
    return lines;
}

std::string worstCaseInWords(const Assessment& assessment)
{
    const auto worst = std::ranges::max_element(assessment.outputs, {}, &OutputError::maxError);
    const Table& truth = assessment.shown.truth;
    const auto errorAt = [&, output = worst - assessment.outputs.begin()](std::size_t row) {
        return std::abs(assessment.shown.prediction.columns[output].values[row] - truth.columns[output].values[row]);
    };
    std::size_t row = 0;
    for (std::size_t k = 1; k < truth.time.size(); ++k)
        row = errorAt(k) > errorAt(row) ? k : row;
    return "In the worst of " + std::to_string(assessment.errors.size()) + " unseen " + assessment.errorsAre + ", " +
           worst->name + " is off by " + roundedText(worst->maxError * worst->range, 3) + " (" +
           roundedText(100 * worst->maxError, 3) + " % of its range) near t = " + durationText(truth.time[row]) + ".";
}

double paybackRuns(const TrainResult& result)
{
    const double saved = result.test.truthSeconds - result.test.surrogateSeconds;
    return saved > 0 ? std::ceil(result.seconds / saved) : unlimited;
}

std::string paybackInWords(const TrainResult& result)
{
    const double runs = paybackRuns(result);
    if (runs == unlimited)
        return "It never pays for itself: the real block is as fast.";
    return "It has paid for itself after " + roundedText(runs, 15) + (runs == 1 ? " run." : " runs.");
}

std::string estimateInWords(double secondsLeft)
{
    constexpr double worthSaying = 10;
    if (!(secondsLeft >= worthSaying))
        return {};
    return "about " + (secondsLeft < 85 ? roundedText(10 * std::round(secondsLeft / 10)) + " s"
                                        : roundedText(std::max(2.0, std::round(secondsLeft / 60))) + " min");
}

} // namespace understudy
