#include "core/surrogate/step/guarded_network.h"

#include "core/base/text.h"

#include <optional>

namespace understudy {
namespace {

/// Calls `visit(time, value)` in order at enough points of a segment's part within [from, to] to find its extremes.
template <typename Visit>
void visitExtremes(const Waveform& waveform, std::size_t index, double from, double to, Visit visit)
{
    const Waveform::Segment& segment = waveform.segments()[index];
    from = std::max(from, segment.start);
    to = std::min(to, waveform.endOf(index));
    const int parts = segment.c[2] == 0 && segment.c[3] == 0 && segment.c[4] == 0 ? 1 : 8;
    for (int k = 0; k <= parts; ++k) {
        const double time = k == parts ? to : from + (to - from) * k / parts;
        visit(time, segment.at(time));
    }
}

struct Excursion {
    double time = 0;
    double value = 0;
};

std::optional<Excursion> firstExcursion(const Waveform& input, const Interval& allowed, double from, double to)
{
    std::optional<Excursion> found;
    for (std::size_t i = input.segmentAt(from); !found && i < input.segments().size(); ++i) {
        if (input.segments()[i].start > to)
            break;
        visitExtremes(input, i, from, to, [&](double time, double value) {
            if (!found && !allowed.holds(value))
                found = {time, value};
        });
    }
    return found;
}

/// Compares the two in the middle and at the end of each stretch on which both are one polynomial.
std::optional<Excursion> firstDifference(const Waveform& a, const Waveform& b, double from, double allowed)
{
    std::size_t i = a.segmentAt(from);
    std::size_t j = b.segmentAt(from);
    while (i < a.segments().size() && j < b.segments().size()) {
        const double to = std::min(a.endOf(i), b.endOf(j));
        for (const double time : {(from + to) / 2, to}) {
            const double difference = std::abs(a.segments()[i].at(time) - b.segments()[j].at(time));
            if (!(difference <= allowed))
                return Excursion{time, difference};
        }
        i += a.endOf(i) <= to ? 1 : 0;
        j += b.endOf(j) <= to ? 1 : 0;
        from = to;
    }
    return std::nullopt;
}

/// Errors count as shares of a run's own range, unless that is under a tenth of the usual one. So a run that stays
/// within less than half of it is held to a closer agreement.
double strictnessFor(const Waveform& output, const Scale& usual)
{
    Interval range;
    for (const Waveform::Segment& segment : output.segments())
        range.include(segment.c[0]);
    const double share = range.width() / (2 * usual.half);
    return share < 0.09 ? 1 : std::min(1.0, 2 * share);
}

[[noreturn]] void leave(double time, const std::string& cause)
{
    throw Error({.time = time}, cause, Error::Kind::OutsideEnvelope);
}

class SurrogateStepper final : public Stepper {
public:
    SurrogateStepper(std::shared_ptr<const GuardedNetwork> guarded, bool extrapolate)
        : m_guarded(std::move(guarded)), m_run(m_guarded->network), m_twinOutputs(m_guarded->outputNames.size()),
          m_twinFirst(m_twinOutputs.size())
    {
        if (extrapolate)
            return;
        m_run.setBounds(m_guarded->envelope.states);
        m_twin.emplace(m_guarded->twin, twinLooseness);
    }

    void listenTo(const Progress& progress) { m_progress = &progress; }

    void start(double time, double /*stop*/, std::span<const double> inputs, std::span<double> outputs) override
    {
        for (std::size_t j = 0; j < inputs.size() && m_twin; ++j) {
            if (!m_guarded->envelope.inputs[j].holds(inputs[j]))
                leave(time, m_guarded->inputOutside(j, roundedText(inputs[j])));
        }
        m_start = time;
        m_meters.clear();
        for (const PaceLimit& limit : m_guarded->envelope.paces)
            m_meters.emplace_back(limit, time, inputs[m_meters.size()]);
        check(m_run.start(time, inputs, outputs), time);
        if (m_twin)
            check(m_twin->start(time, inputs, m_twinFirst), time);
    }

    void advance(std::span<const Waveform> inputs, double until, std::span<Waveform> outputs) override
    {
        const double from = m_run.time();
        if (until <= from)
            return;
        if (m_twin) {
            checkInputs(inputs, from, until);
            checkPace(inputs, from, until);
        }
        for (Waveform& output : outputs) {
            if (output.empty())
                output.reserve(usualSegments);
        }
        const FreeRun::Outcome outcome = m_run.advance(inputs, until, outputs, *m_progress);
        if (m_twin && m_run.time() > from)
            checkOutputs(inputs, from, outputs);
        check(outcome, m_run.time(), inputs);
        if (m_twin)
            checkTwin(inputs, from, until, outputs);
    }

private:
    static constexpr std::size_t usualSegments = 256;

    /// For the end of a message. There are no `inputs` yet as a run starts.
    std::string levelsAt(double time, std::span<const Waveform> inputs) const
    {
        std::vector<std::string> levels;
        for (std::size_t j = 0; j < inputs.size(); ++j)
            levels.push_back(inQuotes(m_guarded->inputNames[j]) + " at " + roundedText(inputs[j].at(time)));
        return levels.empty() ? "" : ", with " + listed(levels);
    }

    void check(FreeRun::Outcome outcome, double time, std::span<const Waveform> inputs = {}) const
    {
        if (outcome == FreeRun::Outcome::Done)
            return;
        if (m_twin)
            leave(time, m_guarded->stateOutside() + levelsAt(time, inputs));
        throw Error({.time = time}, "the surrogate's state runs away");
    }

    void checkInputs(std::span<const Waveform> inputs, double from, double until) const
    {
        std::optional<Excursion> first;
        std::size_t culprit = 0;
        for (std::size_t j = 0; j < inputs.size(); ++j) {
            const auto found = firstExcursion(inputs[j], m_guarded->envelope.inputs[j], from, until);
            if (found && (!first || found->time < first->time)) {
                first = found;
                culprit = j;
            }
        }
        if (first)
            leave(first->time, m_guarded->inputOutside(culprit, roundedText(first->value)));
    }

    void checkOutputs(std::span<const Waveform> inputs, double from, std::span<const Waveform> outputs) const
    {
        const std::vector<Interval>& allowed = m_guarded->envelope.outputs;
        for (std::size_t o = 0; o < allowed.size(); ++o) {
            if (const auto found = firstExcursion(outputs[o], allowed[o], from, m_run.time()))
                leave(found->time, m_guarded->outputOutside(o) + levelsAt(found->time, inputs));
        }
    }

    void checkPace(std::span<const Waveform> inputs, double from, double until)
    {
        const Envelope& envelope = m_guarded->envelope;
        for (std::size_t j = 0; j < m_meters.size(); ++j) {
            if (envelope.paces[j].limits())
                follow(inputs[j], from, until, m_meters[j]);
            if (const auto& fault = m_meters[j].fault())
                leave(fault->time, m_guarded->paceOutside(j, fault->breach, roundedText(inputs[j].at(fault->time))));
        }
        if (until - m_start > envelope.longestRun)
            leave(m_start + envelope.longestRun, m_guarded->runTooLong());
    }

    void checkTwin(std::span<const Waveform> inputs, double from, double until, std::span<const Waveform> outputs)
    {
        for (Waveform& output : m_twinOutputs) {
            output = {};
            output.reserve(usualSegments);
        }
        const FreeRun::Outcome outcome = m_twin->advance(inputs, until, m_twinOutputs, *m_progress);
        check(outcome, m_twin->time(), inputs);
        for (std::size_t o = 0; o < outputs.size(); ++o) {
            const double allowed =
                m_guarded->envelope.disagreement[o] * strictnessFor(outputs[o], m_guarded->network.frame.outputs[o]);
            const auto found = firstDifference(outputs[o], m_twinOutputs[o], from, allowed);
            if (found)
                leave(found->time,
                      m_guarded->twinDiffers(o, roundedText(found->value, 3)) + levelsAt(found->time, inputs));
        }
    }

    std::shared_ptr<const GuardedNetwork> m_guarded;
    const Progress* m_progress = nullptr;
    FreeRun m_run;
    double m_start = 0;
    std::vector<PaceMeter> m_meters;
    std::optional<FreeRun> m_twin; ///< Absent if the envelope is not watched.
    std::vector<Waveform> m_twinOutputs;
    std::vector<double> m_twinFirst;
};

class SurrogateBlock final : public SelfSteppingBlock {
public:
    SurrogateBlock(std::shared_ptr<const GuardedNetwork> guarded, bool extrapolate)
        : m_guarded(std::move(guarded)), m_extrapolate(extrapolate)
    {
    }

    std::unique_ptr<Stepper> open(const StepperSettings& settings) const override
    {
        auto stepper = std::make_unique<SurrogateStepper>(m_guarded, m_extrapolate);
        stepper->listenTo(settings.progress);
        return stepper;
    }

private:
    std::shared_ptr<const GuardedNetwork> m_guarded;
    bool m_extrapolate;
};

} // namespace

std::string GuardedNetwork::inputOutside(std::size_t input, const std::string& value) const
{
    const Interval& allowed = envelope.inputs[input];
    return "input " + inQuotes(inputNames[input]) + " is " + value + ", outside the surrogate's envelope of " +
           roundedText(allowed.low, 4) + " to " + roundedText(allowed.high, 4);
}

std::string GuardedNetwork::outputOutside(std::size_t output) const
{
    const Interval& allowed = envelope.outputs[output];
    return "the inputs drive " + inQuotes(outputNames[output]) + " outside the surrogate's envelope of " +
           roundedText(allowed.low, 4) + " to " + roundedText(allowed.high, 4);
}

std::string GuardedNetwork::paceOutside(std::size_t input, PaceLimit::Breach breach, const std::string& value) const
{
    const PaceLimit& limit = envelope.paces[input];
    std::string deed = limit.wanders ? "moves more slowly" : "stays between its levels for longer";
    if (breach != PaceLimit::Breach::Dwell)
        deed = breach == PaceLimit::Breach::Edge ? "changes more steeply" : "turns back sooner";
    return "input " + inQuotes(inputNames[input]) + " is " + value + ", and " + deed +
           " than the surrogate's envelope allows";
}

std::string GuardedNetwork::runTooLong() const
{
    return "the run is longer than the " + roundedText(envelope.longestRun, 3) + " s of the surrogate's envelope";
}

std::string GuardedNetwork::stateOutside() const
{
    return "the inputs drive the surrogate's state outside its envelope";
}

std::string GuardedNetwork::twinDiffers(std::size_t output, const std::string& value) const
{
    return "the inputs are outside the surrogate's envelope: its independent twin differs by " + value + " on " +
           inQuotes(outputNames[output]);
}

std::shared_ptr<const SelfSteppingBlock> selfSteppingSurrogate(std::shared_ptr<const GuardedNetwork> guarded,
                                                               bool extrapolate)
{
    return std::make_shared<SurrogateBlock>(std::move(guarded), extrapolate);
}

void follow(const Waveform& input, double from, double to, PaceMeter& meter)
{
    const auto& segments = input.segments();
    for (std::size_t i = input.segmentAt(from); i < segments.size() && segments[i].start < to && !meter.fault(); ++i)
        visitExtremes(input, i, from, to, [&](double time, double value) { meter.moveTo(time, value); });
}

Interval rangeOf(const Waveform& waveform)
{
    Interval range;
    for (std::size_t i = 0; i < waveform.segments().size(); ++i)
        visitExtremes(waveform, i, waveform.start(), waveform.end(),
                      [&](double, double value) { range.include(value); });
    return range;
}

} // namespace understudy
