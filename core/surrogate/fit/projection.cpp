#include "core/surrogate/fit/projection.h"

#include "core/surrogate/fit/least_squares.h"

namespace understudy {
namespace {

bool isSettled(const Record& record, const Frame& frame, double time)
{
    constexpr double slight = 1e-3;
    const auto rests = [&](const std::vector<Waveform>& signals, const std::vector<Scale>& scales) {
        for (std::size_t k = 0; k < signals.size(); ++k) {
            if (std::abs(signals[k].at(time) - signals[k].at(time - frame.timeScale)) > slight * scales[k].half)
                return false;
        }
        return true;
    };
    return time - frame.timeScale >= record.start && rests(record.inputs, frame.inputs) &&
           rests(record.outputs, frame.outputs);
}

} // namespace

std::optional<Projection> Projection::of(const Lesson& lesson)
{
    constexpr int timesInRecord = 300;
    constexpr double mostResidual = 0.05;
    const Frame& frame = lesson.frame;
    const int inputs = static_cast<int>(frame.inputs.size());
    if (inputs < 3 || inputs >= Network::mostInputs || frame.outputs.size() > 1 || lesson.feedthrough.rows > 0)
        return std::nullopt;

    LeastSquares problem(inputs + 1);
    std::vector<float> settled;
    for (const Record* record : lesson.training) {
        for (int k = 0; k < timesInRecord; ++k) {
            const double time = record->start + (record->stop - record->start) * (k + 0.5) / timesInRecord;
            if (!isSettled(*record, frame, time))
                continue;
            float* row = problem.addRow();
            for (int j = 0; j < inputs; ++j)
                row[j] = static_cast<float>(frame.inputs[j].toUnit(record->inputs[j].at(time)));
            row[inputs] = 1;
            settled.push_back(static_cast<float>(frame.outputs[0].toUnit(record->outputs[0].at(time))));
        }
    }
    if (std::ssize(settled) / 10 < inputs || !problem.factor(1e-8))
        return std::nullopt;
    std::vector<double> weights = problem.solve(settled);
    const std::vector<float> fitted = problem.times(weights);
    double squares = 0;
    for (std::size_t k = 0; k < fitted.size(); ++k)
        squares += std::pow(fitted[k] - settled[k], 2);
    if (std::sqrt(squares / static_cast<double>(fitted.size())) > mostResidual)
        return std::nullopt;
    return Projection(frame, std::move(weights));
}

/// The inputs are ramps and holds.
Waveform Projection::sumOf(const Record& record) const
{
    std::vector<double> corners{record.stop};
    for (const Waveform& input : record.inputs) {
        for (const Waveform::Segment& segment : input.segments())
            corners.push_back(segment.start);
    }
    std::ranges::sort(corners);
    corners.erase(std::unique(corners.begin(), corners.end()), corners.end());

    Waveform sum;
    for (std::size_t k = 0; k + 1 < corners.size(); ++k) {
        Waveform::Segment line{corners[k], {m_weights.back()}};
        for (std::size_t j = 0; j < record.inputs.size(); ++j) {
            const Waveform::Segment& term = record.inputs[j].segments()[record.inputs[j].segmentAt(line.start)];
            line.c[0] += m_weights[j] * m_frame.inputs[j].toUnit(term.at(line.start));
            line.c[1] += m_weights[j] * term.c[1] / m_frame.inputs[j].half;
        }
        if (k == 0)
            sum.append(line, corners[k + 1]);
        else
            sum.appendAfterCorner(line, corners[k + 1]);
    }
    return sum;
}

Frame Projection::frame(double reach) const
{
    Frame frame = m_frame;
    frame.inputs = {Scale{}};
    for (std::size_t j = 0; j < m_frame.inputs.size() && reach > 0; ++j)
        frame.inputs.push_back({m_frame.inputs[j].centre, m_frame.inputs[j].half / reach});
    return frame;
}

Record Projection::applied(Record record, double reach) const
{
    record.inputs.insert(record.inputs.begin(), sumOf(record));
    record.inputs.resize(reach > 0 ? record.inputs.size() : 1);
    return record;
}

Network Projection::unfolded(const Network& network) const
{
    const int states = network.states();
    Network own(m_frame, states, network.units());
    std::vector<ArgumentMove> moves{{network.arguments() - 1, own.arguments() - 1}};
    for (int i = 0; i < states; ++i)
        moves.push_back({i, i});
    for (int j = 0; j <= own.inputs(); ++j)
        moves.push_back({states, states + j, m_weights[j]});
    for (int j = 0; j + 1 < network.inputs(); ++j)
        moves.push_back({states + 1 + j, states + j, m_frame.inputs[j].half / network.frame.inputs[j + 1].half});
    return rearranged(network, std::move(own), moves);
}

Network rearranged(const Network& from, Network to, const std::vector<ArgumentMove>& moves)
{
    const auto faster = static_cast<float>(to.frame.timeScale / from.frame.timeScale);
    to.tolerance = from.tolerance;
    std::ranges::copy(from.initial, to.initial.begin());
    for (int i = 0; i < from.states(); ++i) {
        for (int h = 0; h < from.units(); ++h)
            to.rate[i][h] = faster * from.rate[i][h];
    }
    for (const ArgumentMove& move : moves) {
        const auto weight = static_cast<float>(move.weight);
        for (int h = 0; h < from.units(); ++h)
            to.inner[move.to][h] += weight * from.inner[move.from][h];
        for (int i = 0; i < from.states(); ++i)
            to.rate[i][to.units() + move.to] += faster * weight * from.rate[i][from.units() + move.from];
    }
    return to;
}

} // namespace understudy
