#include "core/surrogate/fit/probes.h"

#include "core/surrogate/fit/random.h"

namespace understudy {

Prober::Prober(const GuardedNetwork& guarded, const Record& model, const std::vector<Interval>& ranges,
               const std::function<void(Record&)>& oracle, double target)
    : m_guarded(guarded), m_model(model), m_ranges(ranges), m_oracle(oracle), m_target(target)
{
}

Prober::Result Prober::probe(const Swings& swings, bool eachLeads) const
{
    constexpr std::size_t mostLeads = 3;
    std::vector<std::size_t> leads;
    for (std::size_t j = 0; j < m_ranges.size(); ++j) {
        if (m_ranges[j].width() > 0)
            leads.push_back(j);
    }
    if (!eachLeads || leads.size() > mostLeads)
        leads = {leads.empty() ? 0 : leads.back()};
    Result worst;
    for (const std::size_t lead : leads) {
        if (Result result = judge(drawn(swings, lead));
            std::tie(result.verdict, result.error) >= std::tie(worst.verdict, worst.error))
            worst = std::move(result);
    }
    return worst;
}

Record Prober::drawn(const Swings& swings, std::size_t lead) const
{
    Record record = m_model;
    record.outputs.clear();
    std::vector<double> times{record.start};
    record.stop = record.start + swings.first;
    for (int k = 0; k < swings.count; ++k) {
        const double length = swings.first * std::pow(swings.last / swings.first, k / (swings.count - 1.0));
        times.insert(times.end(), {record.stop, record.stop + std::min(swings.longestEdge, length)});
        record.stop += length;
    }
    times.push_back(record.stop);

    Random random(lead);
    for (std::size_t j = 0; j < m_ranges.size(); ++j) {
        Interval range = m_ranges[j];
        if (!(range.width() > 0))
            range.low = range.high = m_model.inputs[j].at(m_model.start);
        std::vector<double> values;
        for (bool high = random.chance(0.5); values.size() < times.size();
             high = j == lead ? !high : random.chance(0.5))
            values.insert(values.end(), 2, high ? range.high : range.low);
        record.inputs[j] = Waveform::throughPoints(times, values);
    }
    return record;
}

Prober::Result Prober::judge(Record record) const
{
    try {
        m_oracle(record);
    } catch (const Error& error) {
        if (error.kind() == Error::Kind::Cancelled)
            throw;
        return {Verdict::Silent, unlimited};
    }
    chooseSamples(record, m_guarded.network.frame);
    const double error = errorsOf(m_guarded.network, {&record}).maxError;
    if (error <= m_target)
        return {Verdict::Accurate, error, std::move(record)};
    return {isCaught(record) ? Verdict::Caught : Verdict::Silent, error, std::move(record)};
}

bool Prober::isCaught(const Record& record) const
{
    const Network& network = m_guarded.network;
    const Envelope& envelope = m_guarded.envelope;
    std::vector<Interval> visited(network.states());
    const Prediction own = predict(network, record, visited);
    for (std::size_t i = 0; i < visited.size(); ++i) {
        if (!envelope.states[i].holds(visited[i].low) || !envelope.states[i].holds(visited[i].high))
            return true;
    }
    const Prediction twin = predict(m_guarded.twin, record, {}, twinLooseness);
    for (std::size_t o = 0; o < std::min(own.outputs.size(), twin.outputs.size()); ++o) {
        if (deviationOf(own.outputs[o], twin.outputs[o]).largest > envelope.disagreement[o])
            return true;
    }
    return false;
}

} // namespace understudy
