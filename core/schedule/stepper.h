#pragma once

#include "core/base/progress.h"
#include "core/base/waveform.h"

#include <memory>
#include <span>

namespace understudy {

/// One run's instance of a block that advances itself and cannot roll back, such as a circuit.
/// Failures throw Error; the driver adds the block's name. After one, the stepper is only destroyed.
class Stepper {
public:
    virtual ~Stepper() = default;

    /// Begins a run over [time, stop] from the block's initial state for these inputs, and gives its first outputs.
    /// It may be called again at any moment, to begin afresh.
    virtual void start(double time, double stop, std::span<const double> inputs, std::span<double> outputs) = 0;

    /// Advances to `until`, and appends to `outputs` segments that end exactly there.
    /// `inputs` cover the stretch, perhaps with more before it, and may jump at its very start.
    /// Outside a feedback loop one call covers the whole run; inside one there are thousands of short calls.
    virtual void advance(std::span<const Waveform> inputs, double until, std::span<Waveform> outputs) = 0;

    /// Of the run so far; see SimulationResult::effort.
    virtual double effort() const { return 0; }
};

struct StepperSettings {
    std::span<const double> parameters; ///< The values of those given to BlockBuilder::selfStepping().
    double rtol = 1e-6;                 ///< The run's.
    const Progress& progress;           ///< Outlives the stepper. Poll it for cancellation during long work.
};

/// The immutable description of such a block. Runs on several threads share it.
class SelfSteppingBlock {
public:
    virtual ~SelfSteppingBlock() = default;
    /// Does all loading, which a run's solving time leaves out.
    virtual std::unique_ptr<Stepper> open(const StepperSettings& settings) const = 0;
};

} // namespace understudy
