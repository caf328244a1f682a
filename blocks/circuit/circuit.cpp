#include "blocks/circuit/circuit.h"

#include "blocks/circuit/circuit_service.h"
#include "blocks/circuit/output_curves.h"
#include "blocks/worker/worker_process.h"

#include <algorithm>
#include <cmath>

namespace understudy {
namespace {

/// A stepping worker reports ten times a second, but is silent while it loads or seeks an operating point.
constexpr std::chrono::seconds loadingPatience{300};
constexpr std::chrono::seconds steppingPatience{30};
/// Measured on Sky130 circuits of 12 to 1,893 unknowns.
constexpr double effortOfUnknownStep = 1.5e-6;

Message loadRequest(const Circuit& circuit, double rtol)
{
    Message request;
    request.put(CircuitRequest::Load).putList(circuit.cards);
    for (const std::vector<std::string>* names : {&circuit.inputs, &circuit.outputs}) {
        request.put(names->size());
        for (const std::string& name : *names)
            request.putList(name);
    }
    request.put(circuit.supply).put(circuit.truncation).put(circuit.edge).put(rtol);
    return request;
}

class CircuitStepper final : public Stepper {
public:
    CircuitStepper(const Circuit& circuit, const StepperSettings& settings) : m_progress(settings.progress)
    {
        ask(loadRequest(circuit, settings.rtol), loadingPatience, {});
    }

    void start(double time, double stop, std::span<const double> inputs, std::span<double> outputs) override
    {
        if (!std::ranges::all_of(inputs, [](double value) { return std::isfinite(value); }))
            throw Error({.time = time}, "an input is not a finite number");
        m_origin = m_time = time;
        m_points = 0;
        m_curves = OutputCurves(outputs.size());
        m_length = stop > time ? stop - time : 1;
        ask(Message().put(CircuitRequest::Start).put(m_length).putList(inputs), loadingPatience, {});
        for (std::size_t i = 0; i < outputs.size(); ++i)
            outputs[i] = m_curves.lastValue(i);
    }

    void advance(std::span<const Waveform> inputs, double until, std::span<Waveform> outputs) override
    {
        Message request;
        request.put(CircuitRequest::Advance).put(until - m_origin);
        for (const Waveform& input : inputs) {
            m_segments.clear();
            for (std::size_t i = input.segmentAt(m_time); i < input.segments().size(); ++i) {
                const Waveform::Segment& segment = input.segments()[i];
                if (segment.start >= until && !m_segments.empty())
                    break;
                m_segments.push_back({segment.start - m_origin, segment.c});
            }
            request.putList(m_segments);
        }
        ask(request, steppingPatience, outputs);
        m_curves.finish(until, outputs);
        m_time = until;
    }

    double effort() const override { return effortOfUnknownStep * static_cast<double>(m_points * m_unknowns); }

private:
    void ask(const Message& request, std::chrono::seconds patience, std::span<Waveform> outputs)
    {
        m_worker.send(request, m_progress, patience);
        for (bool done = false; !done;) {
            Message reply = m_worker.receive(m_progress, patience);
            const auto kind = reply.take<CircuitReply>();
            if (kind == CircuitReply::Failed) {
                const auto time = reply.take<double>();
                throw Error({.time = time < 0 ? std::nullopt : std::optional(m_origin + time)}, reply.takeText());
            }
            const std::vector<double> points = reply.takeList<double>();
            m_points += m_curves.pointsIn(points);
            m_unknowns = reply.take<int>();
            m_curves.add(points, m_origin);
            m_curves.flush(outputs);
            done = kind == CircuitReply::Done;
            if (!done && !outputs.empty() && !outputs[0].empty())
                m_progress.report((outputs[0].end() - m_origin) / m_length, "Simulating");
        }
    }

    WorkerProcess m_worker{std::string(circuitService)};
    const Progress& m_progress;

    double m_origin = 0;
    double m_length = 1;
    double m_time = 0;
    std::int64_t m_points = 0;
    int m_unknowns = 0;
    OutputCurves m_curves{0};
    std::vector<Waveform::Segment> m_segments;
};

class CircuitBlock final : public SelfSteppingBlock {
public:
    explicit CircuitBlock(CircuitMaker maker) : m_maker(std::move(maker)) {}

    std::unique_ptr<Stepper> open(const StepperSettings& settings) const override
    {
        return std::make_unique<CircuitStepper>(m_maker(settings.parameters), settings);
    }

private:
    CircuitMaker m_maker;
};

} // namespace

std::shared_ptr<const SelfSteppingBlock> circuitBlock(CircuitMaker maker)
{
    return std::make_shared<CircuitBlock>(std::move(maker));
}

} // namespace understudy
