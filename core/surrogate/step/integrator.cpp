#include "core/surrogate/step/integrator.h"

#include "core/surrogate/step/lanes.h"

namespace understudy {

std::unique_ptr<Integrator> Integrator::create(const Network& network, float tolerance)
{
    return network.stepping == Network::Stepping::Leaky ? makeLeakyIntegrator(network, tolerance)
                                                        : makeImplicitIntegrator(network, tolerance);
}

Integrator::Integrator(const Network& network, float tolerance)
    : m_network(network), m_tolerance(tolerance), m_state(wholeLanes(network.states()))
{
}

bool Integrator::start(double time, std::span<const double> inputs)
{
    const Frame& frame = m_network.frame;
    std::ranges::copy(m_network.initial, m_state.begin());
    m_trials = 0;
    m_nextLength = frame.timeScale / 2;
    if (frame.rest > 0) {
        constexpr std::int64_t mostTrials = 20000;
        // Only the end of the rest matters, and a settled state forgets the errors on the way.
        constexpr float restTolerance = 0.02F;
        const double end = frame.rest * frame.timeScale;
        std::vector<Waveform> held(inputs.size());
        for (std::size_t j = 0; j < inputs.size(); ++j)
            held[j].append({0, {inputs[j]}}, end);
        InputCursor cursor(frame.inputs, held, 0);
        const float tolerance = m_tolerance;
        if (m_network.stepping == Network::Stepping::Implicit)
            m_tolerance = restTolerance;
        m_time = 0;
        while (m_time < end && m_trials < mostTrials && step(cursor, end)) {
        }
        m_tolerance = tolerance;
        if (m_time < end)
            return false;
        m_nextLength = frame.rest * frame.timeScale;
    }
    m_stepStart = m_time = time;
    return true;
}

bool Integrator::reach(double time, InputCursor& inputs, double limit, float* x)
{
    while (m_time <= time && m_time < limit) {
        if (!step(inputs, limit))
            return false;
    }
    stateAt(static_cast<float>((time - m_stepStart) / (m_time - m_stepStart)), x);
    return true;
}

bool Integrator::step(InputCursor& inputs, double limit)
{
    constexpr double shortest = 1e-12;
    const double unit = m_network.frame.timeScale;
    for (bool rejected = false;; rejected = true) {
        const double wanted = m_time + 1.05 * m_nextLength >= limit ? limit : m_time + m_nextLength;
        const double end = inputs.beginStep(m_time, wanted);
        const double length = end - m_time;
        if (!(length > 0) || (rejected && m_nextLength < shortest * unit))
            return false;
        ++m_trials;
        const float error = attempt(inputs, end, static_cast<float>(std::max(length / unit, shortest)));
        const float factor = std::isfinite(error) ? 0.85F * lengthFactor(error) : 0;
        if (error <= 1) {
            // After a corner the past says little, but a step that it cut very short must not slow the next.
            const double least = end < wanted && factor > 2 ? std::min(m_nextLength, unit / 2) : 0;
            m_nextLength = std::max(least, length * std::min(factor, rejected ? 1.5F : 10.F));
            m_stepStart = m_time;
            m_time = end;
            return true;
        }
        m_nextLength = length * std::clamp(factor, 0.1F, 0.8F);
    }
}

} // namespace understudy
