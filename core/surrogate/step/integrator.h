#pragma once

#include "core/surrogate/step/input_cursor.h"

#include <cstdint>
#include <memory>

namespace understudy {

/// Solves one network's equations in single precision, a step at a time. Times are in seconds.
class Integrator {
public:
    /// `network` outlives the integrator. `tolerance` bounds the error of a step, in the network's units.
    static std::unique_ptr<Integrator> create(const Network& network, float tolerance);
    virtual ~Integrator() = default;

    /// Begins a run as the network's frame says. Returns false if the state runs away while it rests.
    bool start(double time, std::span<const double> inputs);
    /// Takes one accepted step, at most to `limit`. Returns false if there is none.
    bool step(InputCursor& inputs, double limit);
    /// Steps on towards `limit` until the last step holds `time`, and gives the state there. `x` is as long as state().
    bool reach(double time, InputCursor& inputs, double limit, float* x);

    double stepStart() const { return m_stepStart; }
    double time() const { return m_time; }
    const std::vector<float>& state() const { return m_state; }
    /// Steps tried since start(), rejected ones too.
    std::int64_t trials() const { return m_trials; }

    /// The state at a fraction of the last step. `x` is as long as state().
    virtual void stateAt(float fraction, float* x) const = 0;
    /// The units' values at a point, valid until the next call.
    virtual const float* units(const float* x, const float* u) = 0;
    /// For a network with a read-out.
    virtual void readOut(const float* x, const float* u, float* y) = 0;
    /// For one without: an output over the last step, as a polynomial in the fraction.
    virtual std::array<float, 4> outputCubic(int output) const = 0;
    /// Roughly, the multiplications of one trial.
    virtual double operationsPerTrial() const = 0;

protected:
    Integrator(const Network& network, float tolerance);

    /// Tries a step of length `h` (in T0) from time() to `end`, and returns its error over the tolerance.
    /// If that is at most 1, it has moved m_state there.
    virtual float attempt(const InputCursor& inputs, double end, float h) = 0;
    /// The factor on a step's length that would bring such an error to 1.
    virtual float lengthFactor(float error) const = 0;

    const Network& m_network;
    float m_tolerance;
    std::vector<float> m_state; ///< Padded to whole lanes.

private:
    double m_stepStart = 0;
    double m_time = 0;
    double m_nextLength = 0;
    std::int64_t m_trials = 0;
};

std::unique_ptr<Integrator> makeImplicitIntegrator(const Network& network, float tolerance);
std::unique_ptr<Integrator> makeLeakyIntegrator(const Network& network, float tolerance);

} // namespace understudy
