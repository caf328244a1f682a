#include "blocks/circuit/circuit_service.h"

#include "blocks/circuit/input_track.h"
#include "blocks/circuit/ngspice.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"

#include <algorithm>
#include <cmath>

namespace understudy {
namespace {

constexpr double defaultRtol = 1e-6;
constexpr double loosestStride = 10;
/// ngspice's least step is 1e-11 of its longest, so fewer steps would cost resolution.
constexpr double leastStepsInRun = 500;
/// A circuit chatters if this many steps of its own choosing cover less than `crawlShare` of the run.
constexpr int crawlSteps = 200'000;
constexpr double crawlShare = 1e-4;
constexpr double secondsBetweenReports = 0.1;

std::vector<std::string> takeNames(Message& message)
{
    std::vector<std::string> names(message.take<std::size_t>());
    for (std::string& name : names)
        name = message.takeText();
    return names;
}

Message nextRequest(const Channel& channel)
{
    std::optional<Message> request = channel.receive();
    if (!request)
        throw Error("the application has gone");
    return std::move(*request);
}

struct Accuracy {
    double supply;
    double edge;
    double tightness; ///< The allowed errors, over those at the default tolerance.
};

/// One run. It lives inside one ngspice transient, and waits there for each further stretch of its inputs.
class Transient final : public Ngspice::Pilot {
public:
    Transient(const Channel& channel, Ngspice& ngspice, Message start, const Accuracy& accuracy)
        : m_channel(channel), m_ngspice(ngspice), m_length(start.take<double>()), m_grain(m_length, accuracy.edge),
          m_longestStep(m_length / leastStepsInRun * std::cbrt(accuracy.tightness))
    {
        for (const double value : start.takeList<double>())
            m_inputs.emplace_back(value, m_grain, accuracy.supply, 1e-3 * std::sqrt(accuracy.tightness));
    }

    /// Returns the request that starts the next run.
    Message run()
    {
        try {
            m_ngspice.runTransient(*this, m_grain.edge, m_longestStep, 2 * m_length);
        } catch (const Error& error) {
            throw error.within({.time = m_time});
        }
        return std::move(m_nextStart);
    }

    double input(std::size_t index, double time) const override { return m_inputs[index].at(time); }

    double limitStep(double time, double proposed) override
    {
        const double remaining = std::min(m_corner, m_horizon) - time;
        // The step after a corner is of first order.
        double step = std::min(proposed, m_atCorner ? remaining / 10 : remaining);
        for (const InputTrack& track : m_inputs)
            step = track.limitStep(time, step);
        if (step < proposed)
            m_ownSteps = 0;
        return step < remaining && step > remaining / 2 ? remaining / 2 : step; // Leaves no sliver.
    }

    bool accept(double time, std::span<const double> outputs) override
    {
        m_time = time;
        const double reached = time + 1e-14 * m_length;
        m_atCorner = time == 0 || m_corner <= reached;
        m_points.insert(m_points.end(), {time, m_atCorner ? 1.0 : 0.0});
        m_points.insert(m_points.end(), outputs.begin(), outputs.end());
        checkPace(time);

        if (m_horizon <= reached) {
            if (!awaitStretch())
                return false;
        } else if (m_sinceReport.seconds() > secondsBetweenReports) {
            report(CircuitReply::Points);
        }

        const double near = m_grain.shortest / 10;
        m_corner = INFINITY;
        for (InputTrack& track : m_inputs) {
            m_atCorner = m_atCorner || track.cornerAfter(time - near) <= time + near;
            m_corner = std::min(m_corner, track.cornerAfter(reached + (m_atCorner ? near : 0)));
        }
        if (m_atCorner)
            m_ngspice.markCorner(time);
        return true;
    }

private:
    void report(CircuitReply reply)
    {
        m_channel.send(Message().put(reply).putList(m_points).put(m_ngspice.unknowns()));
        m_points.clear();
        m_sinceReport = {};
    }

    /// False if a new run is asked for instead.
    bool awaitStretch()
    {
        for (;;) {
            report(CircuitReply::Done);
            Message request = nextRequest(m_channel);
            if (request.take<CircuitRequest>() == CircuitRequest::Start) {
                m_nextStart = std::move(request);
                return false;
            }
            const auto until = request.take<double>();
            if (until - m_horizon < m_grain.shortest)
                continue;
            m_horizon = until;
            for (InputTrack& track : m_inputs)
                track.extend(request.takeList<Waveform::Segment>(), until);
            return true;
        }
    }

    void checkPace(double time)
    {
        if (m_ownSteps++ == 0)
            m_ownStepsSince = time;
        if (m_ownSteps < crawlSteps)
            return;
        if (time - m_ownStepsSince < crawlShare * m_length)
            throw Error("ngspice took " + std::to_string(crawlSteps) + " steps for " +
                        roundedText(time - m_ownStepsSince, 3) +
                        " s: the circuit chatters, or oscillates far too fast for a run of this length");
        m_ownSteps = 0;
    }

    const Channel& m_channel;
    Ngspice& m_ngspice;
    double m_length;
    TimeGrain m_grain;
    double m_longestStep;
    std::vector<InputTrack> m_inputs;

    std::optional<double> m_time;
    double m_horizon = 0; ///< How far the inputs are known.
    double m_corner = INFINITY;
    bool m_atCorner = false;
    int m_ownSteps = 0;
    double m_ownStepsSince = 0;

    std::vector<double> m_points;
    Stopwatch m_sinceReport;
    Message m_nextStart;
};

void loadAndRun(const Channel& channel)
{
    Message load = nextRequest(channel);
    load.take<CircuitRequest>();
    std::string cards = load.takeText();
    const std::vector<std::string> inputs = takeNames(load);
    const std::vector<std::string> outputs = takeNames(load);
    const auto supply = load.take<double>();
    const auto truncation = load.take<double>();
    const auto edge = load.take<double>();
    const double tightness = load.take<double>() / defaultRtol;
    const Accuracy accuracy{supply, edge, std::clamp(tightness, 1e-3, 1.0)};

    // The error of a step goes with reltol × trtol. Newton's iteration fails on larger circuits under a reltol of 1e-6.
    // Charges under chgtol, such as the transistors' own, are not tightened: at a corner no step would satisfy them.
    const double share = std::sqrt(accuracy.tightness);
    // A looser run only takes longer steps: with a larger reltol, Newton's iteration stops visibly short.
    const double stride = std::clamp(tightness, 1.0, loosestStride);
    cards += "\n.options noinit noacct abstol=1e-10 chgtol=" + exactText(1e-14 / accuracy.tightness) +
             " reltol=" + exactText(1e-4 * share) + " trtol=" + exactText(truncation * share * stride);
    Ngspice ngspice(cards, inputs, outputs);
    channel.send(Message().put(CircuitReply::Done).putList(std::vector<double>()).put(0));

    Message start = nextRequest(channel);
    start.take<CircuitRequest>();
    for (;;)
        start = Transient(channel, ngspice, std::move(start), accuracy).run();
}

} // namespace

void serveCircuit(const Channel& channel)
{
    try {
        loadAndRun(channel);
    } catch (const Error& error) {
        channel.send(Message().put(CircuitReply::Failed).put(error.place().time.value_or(-1)).putList(error.cause()));
    }
}

} // namespace understudy
