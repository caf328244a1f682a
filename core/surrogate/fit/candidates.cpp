#include "core/surrogate/fit/candidates.h"

#include "core/surrogate/fit/excitation.h"
#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/fit/word_model.h"
#include "core/surrogate/step/guarded_network.h"

namespace understudy {
namespace {

Scale scaleOf(const Interval& range)
{
    const double centre = (range.low + range.high) / 2;
    const double least = centre == 0 ? 0 : 1e-6 * std::abs(centre);
    return {centre, range.width() > least ? range.width() / 2 : std::max(std::abs(centre), 1.0)};
}

/// The range on inputs like those seen, unless the output hardly moves there.
Scale outputScale(const Records& records, std::size_t output)
{
    Interval like;
    Interval all;
    for (const Record* record : records) {
        const Interval range = rangeOf(record->outputs[output]);
        all.include(range);
        if (record->family == Family::Like)
            like.include(range);
    }
    return scaleOf(like.width() > all.width() / 100 ? like : all);
}

/// For a record of ramps and holds.
double firstHoldOf(const Record& record)
{
    double end = record.stop;
    for (const Waveform& input : record.inputs) {
        if (!input.corners().empty())
            end = std::min(end, input.segments()[input.corners().front()].start);
    }
    return end - record.start;
}

/// Whether the first outputs depend on the first inputs, and then stay until an input moves.
bool startsSettled(const Records& records, const Frame& frame, double firstHold)
{
    constexpr double slight = 2e-3;
    const Records widened = ofFamilies(records, Family::Retimed, Family::Beyond);
    bool differs = false;
    for (std::size_t o = 0; o < frame.outputs.size(); ++o) {
        Interval first;
        for (const Record* record : widened.empty() ? records : widened) {
            const double hold = widened.empty() ? firstHoldOf(*record) : firstHold;
            const Waveform& y = record->outputs[o];
            first.include(y.at(record->start));
            for (const double share : {0.1, 0.37, 0.9}) {
                if (std::abs(y.at(record->start + share * hold) - y.at(record->start)) > slight * frame.outputs[o].half)
                    return false;
            }
        }
        differs = differs || first.width() > slight * frame.outputs[o].half;
    }
    return differs;
}

Weights feedthroughOf(const Records& records, const Frame& frame)
{
    constexpr double slight = 0.02;
    const int inputs = static_cast<int>(frame.inputs.size());
    const double moment = frame.timeScale / 500;
    LeastSquares problem(inputs);
    std::vector<std::vector<float>> outputJumps(frame.outputs.size());
    bool jumps = false;
    for (const Record* record : records) {
        for (int j = 0; j < inputs; ++j) {
            const Waveform& u = record->inputs[j];
            for (const std::size_t corner : u.corners()) {
                const double t = u.segments()[corner].start;
                if (t + 2 * moment >= record->stop || std::abs(u.at(t) - u.before(t)) < slight * frame.inputs[j].half)
                    continue;
                float* row = problem.addRow();
                for (int k = 0; k < inputs; ++k)
                    row[k] = static_cast<float>((record->inputs[k].at(t) - record->inputs[k].before(t)) /
                                                frame.inputs[k].half);
                for (std::size_t o = 0; o < outputJumps.size(); ++o) {
                    // Traced back from just after the jump, because a circuit takes a few steps over it.
                    const Waveform& y = record->outputs[o];
                    const double jump =
                        (2 * y.at(t + moment) - y.at(t + 2 * moment) - y.before(t)) / frame.outputs[o].half;
                    outputJumps[o].push_back(static_cast<float>(jump));
                    jumps = jumps || std::abs(jump) > slight;
                }
            }
        }
    }
    if (!jumps || !problem.factor(1e-9))
        return {};
    Weights feedthrough(static_cast<int>(outputJumps.size()), inputs);
    for (int o = 0; o < feedthrough.rows; ++o)
        std::ranges::copy(problem.solve(outputJumps[o]), feedthrough[o]);
    return feedthrough;
}

/// A network has one initial state, so first outputs that depend on the parameters must come through its read-out.
void passOnFirstOutputs(Lesson& lesson, const Records& records)
{
    constexpr double slight = 1e-3;
    LeastSquares problem(lesson.parameters + 1);
    for (const Record* record : records)
        *std::copy_n(record->firstInputs().begin() + lesson.ports, lesson.parameters, problem.addRow()) = 1;
    if (lesson.parameters == 0 || !problem.factor(1e-9))
        return;
    const Frame& frame = lesson.frame;
    for (int o = 0; o < std::ssize(frame.outputs); ++o) {
        std::vector<float> first;
        for (const Record* record : records) {
            double y = frame.outputs[o].toUnit(record->outputs[o].at(record->start));
            for (int j = 0; j < lesson.feedthrough.columns; ++j)
                y -= lesson.feedthrough[o][j] * frame.inputs[j].toUnit(record->inputs[j].at(record->start));
            first.push_back(static_cast<float>(y));
        }
        const std::vector<double> slopes = problem.solve(first);
        for (int j = 0; j < lesson.parameters; ++j) {
            if (std::abs(slopes[j]) < slight)
                continue;
            if (lesson.feedthrough.rows == 0)
                lesson.feedthrough =
                    Weights(static_cast<int>(frame.outputs.size()), static_cast<int>(frame.inputs.size()));
            lesson.feedthrough[o][lesson.ports + j] = static_cast<float>(slopes[j]);
        }
    }
}

} // namespace

Lesson lessonFrom(const Records& records, const Excitation& excitation)
{
    Lesson lesson;
    Frame& frame = lesson.frame;
    for (std::size_t j = 0; j < records.front()->inputs.size(); ++j)
        frame.inputs.push_back(scaleOf(excitation.levels(j, Family::Between)));
    for (std::size_t o = 0; o < records.front()->outputs.size(); ++o)
        frame.outputs.push_back(outputScale(records, o));
    lesson.ports = static_cast<int>(excitation.ports());
    lesson.parameters = static_cast<int>(excitation.variation().parameters.size());
    frame.timeScale = excitation.responseTime();
    lesson.holdTime = excitation.holdTime() / frame.timeScale;
    if (startsSettled(records, frame, excitation.holdTime() / 2))
        frame.rest = 100 * lesson.holdTime;
    lesson.hasLevels = excitation.hasLevels();
    lesson.feedthrough = feedthroughOf(records, frame);
    if (frame.rest == 0)
        passOnFirstOutputs(lesson, records);
    return lesson;
}

const std::vector<Candidate>& candidates()
{
    static const std::vector<Candidate> all{
        {"refined", "refined fed-back reservoir", fitRefinedOrWords},
        {"cellular", "cellular reservoir as published", fitCellular},
        {"dense", "dense reservoir", fitDense},
        {"fedback", "reservoir with its output fed back", fitFedBack},
        {"linear", "linear baseline", fitLinear},
    };
    return all;
}

} // namespace understudy
