#include "core/surrogate/step/free_run.h"

namespace understudy {

FreeRun::FreeRun(const Network& network, float looseness)
    : m_network(network), m_tolerance(looseness * network.tolerance),
      m_integrator(Integrator::create(network, m_tolerance)), m_x(m_integrator->state().size()),
      m_points(5, network.outputs())
{
}

double FreeRun::operations() const
{
    return static_cast<double>(m_integrator->trials()) * m_integrator->operationsPerTrial();
}

FreeRun::Outcome FreeRun::start(double time, std::span<const double> inputs, std::span<double> outputs)
{
    if (!m_network.interpolated.factors.empty()) {
        m_atPoint = std::make_unique<Network>(
            atPoint(m_network, inputs.subspan(m_network.firstParameter, m_network.parameters)));
        m_integrator = Integrator::create(*m_atPoint, m_tolerance);
    }
    if (!m_integrator->start(time, inputs))
        return Outcome::RanAway;
    const float* y = m_integrator->state().data();
    if (m_network.hasReadout()) {
        float u[Network::mostInputs];
        for (int j = 0; j < m_network.inputs(); ++j)
            u[j] = static_cast<float>(m_network.frame.inputs[j].toUnit(inputs[j]));
        m_integrator->readOut(y, u, m_points[0]);
        y = m_points[0];
    }
    for (int o = 0; o < m_network.outputs(); ++o)
        outputs[o] = m_network.frame.outputs[o].fromUnit<double>(y[o]);
    return withinBounds() ? Outcome::Done : Outcome::LeftBounds;
}

FreeRun::Outcome FreeRun::advance(std::span<const Waveform> inputs, double until, std::span<Waveform> outputs,
                                  const Progress& progress)
{
    InputCursor cursor(m_network.frame.inputs, inputs, time());
    while (time() < until) {
        progress.throwIfCancelled();
        if (m_integrator->trials() > m_mostTrials || !m_integrator->step(cursor, until))
            return Outcome::RanAway;
        if (m_network.hasReadout()) {
            traceReadout(cursor, m_integrator->stepStart(), time(), 0, outputs);
        } else {
            for (int o = 0; o < m_network.outputs(); ++o)
                append(o, m_integrator->outputCubic(o), m_integrator->stepStart(), time(), outputs[o]);
        }
        if (!withinBounds())
            return Outcome::LeftBounds;
    }
    return Outcome::Done;
}

bool FreeRun::withinBounds()
{
    const std::vector<float>& x = m_integrator->state();
    for (std::size_t i = 0; i < m_visited.size(); ++i)
        m_visited[i].include(x[i]);
    for (std::size_t i = 0; i < m_bounds.size(); ++i) {
        if (!m_bounds[i].holds(x[i]))
            return false;
    }
    return true;
}

void FreeRun::readOut(const InputCursor& inputs, double at, float* y)
{
    float u[Network::mostInputs];
    inputs.values(at, u);
    const double from = m_integrator->stepStart();
    m_integrator->stateAt(static_cast<float>((at - from) / (time() - from)), m_x.data());
    m_integrator->readOut(m_x.data(), u, y);
}

/// A read-out is no polynomial in time, so it gets a cubic through four points, halved until a fifth agrees.
void FreeRun::traceReadout(const InputCursor& inputs, double from, double to, int depth, std::span<Waveform> outputs)
{
    constexpr int deepest = 12;
    for (int k = 0; k < m_points.rows; ++k)
        readOut(inputs, k == 4 ? to : from + (to - from) * k / 4, m_points[k]);
    const double middle = (from + to) / 2;
    for (int o = 0; o < m_network.outputs() && depth < deepest && from < middle && middle < to; ++o) {
        const float cubic = (4 * (m_points[1][o] + m_points[3][o]) - m_points[0][o] - m_points[4][o]) / 6;
        if (std::abs(cubic - m_points[2][o]) > m_tolerance / 2 * std::max(1.F, std::abs(cubic))) {
            traceReadout(inputs, from, middle, depth + 1, outputs);
            traceReadout(inputs, middle, to, depth + 1, outputs);
            return;
        }
    }
    for (int o = 0; o < m_network.outputs(); ++o) {
        const float first = m_points[0][o];
        const float a = m_points[1][o] - first;
        const float b = m_points[3][o] - first;
        const float c = m_points[4][o] - first;
        append(o, {first, 8 * a - 8 * b / 3 + c, (40 * b - 56 * a - 16 * c) / 3, (32 * (a - b) + 16 * c) / 3}, from, to,
               outputs[o]);
    }
}

void FreeRun::append(int output, const std::array<float, 4>& cubic, double from, double to, Waveform& waveform) const
{
    const Scale& scale = m_network.frame.outputs[output];
    const double rate = 1 / (to - from);
    const double slope = scale.half * rate;
    const Waveform::Segment segment{
        from,
        {scale.fromUnit<double>(cubic[0]), cubic[1] * slope, cubic[2] * slope * rate, cubic[3] * slope * rate * rate}};
    // Only a read-out passes on an input's jump.
    if (m_network.hasReadout() && !waveform.empty() &&
        std::abs(waveform.segments().back().at(from) - segment.c[0]) > m_tolerance * scale.half)
        waveform.appendAfterCorner(segment, to);
    else
        waveform.append(segment, to);
}

} // namespace understudy
