#pragma once

#include "core/base/error.h"
#include "core/expr/tape.h"
#include "core/schedule/stepper_pool.h"
#include "core/select/chooser.h"
#include "core/select/nonlinear_features.h"
#include "core/solve/matrix_product.h"
#include "core/solve/sparse_pattern.h"

#include <functional>
#include <map>

namespace understudy {

inline constexpr int startTimeSlot = 0;
/// At an instant, a time just after it. Comparisons read this, which gives each signal its value after a jump.
inline constexpr int timeAheadSlot = 1;
inline constexpr int firstTunableSlot = 2;

/// Stands for an edge that does not exist. Unlike infinity, it survives differences.
inline constexpr double farAway = 1e150;

/// A torn algebraic loop. Its tapes read the unknowns, followed by the loop's inputs, as their states.
struct Loop {
    std::vector<int> blocks;
    int inputs = 0;
    int gaps = 0; ///< So many of the first unknowns are the signed roots of their signals; see RootGaps.
    SparsePattern pattern;
    TermStructure terms;
    Tape residual;
    Tape residualAndJacobian;
    /// J⁻¹·r by Gauss elimination along the diagonal, then the reciprocals of its pivots. It may have no outputs.
    Tape newtonStep;
    std::vector<int> guessSlots; ///< Each unknown's value at the last instant.
    std::vector<int> stepwise;   ///< Unknowns that are set by logic alone, and so must come out exact.
    bool isLinear = false;
    bool atInstants = false; ///< Its modes are not frozen, and it may leave its branch.
};

struct Jacobian {
    SparsePattern pattern;
    Tape tape;                       ///< As OdeSystem::jacobian().
    std::map<int, Tape> loopsInputs; ///< ∂residual/∂input of each loop that it passes through, by columns.
};

/// Signals that the driver follows within a step. After them, the tape gives what could hide a narrow feature between
/// two samples: the phases of sines, then the pivots, which are zero where a bell curve has its peak.
struct Probe {
    Tape tape;
    int signals = 0;
    int phases = 0;
    int pivots = 0;
};

struct StateInfo {
    int block = -1;
    double size = 0; ///< See BlockBuilder::state().
    double rtol = 0;
    /// Its rate is a multiple of itself, so it never reaches 0, and may grow back from however small a value.
    bool isProportional = false;
};

struct Guard {
    int block = -1;
    /// Whether it separates two modes, rather than marking the end of a function's domain or of a loop's branch.
    bool switches = true;
};

struct Expectation {
    int block = -1;
    std::string message;
    Error::Kind kind = Error::Kind::Failed;

    /// `shown` takes the place of `{}` in the message.
    Error failure(Place place, double shown) const;
};

/// How far a signal may differ between the run of a model and that of its twin.
struct Agreement {
    Expectation expectation;
    double allowed = 0;
};

struct PartialCheck {
    int block = -1;
    Op op = Op::Div;
};

/// How a system reads a waveform.
struct FeedUse {
    int feed = 0;
    int delay = -1;          ///< Its place among the system's delays, if it is the history of one.
    bool drivesSteps = true; ///< False if only the outputs read it.
};

/// The hybrid system that some signals depend on. Between events its modes are frozen and its tapes are smooth.
struct System {
    std::vector<StateInfo> states;
    int slots = 0;

    Tape initial; ///< Gives the states, and stores the memories.
    Tape before;  ///< Stores what an instant needs from just before it.
    /// Stores the modes. Gives the values of `resetStates`, `latchSlots` and `rememberSlots`, then each expectation's
    /// condition and shown value, then whether to stop.
    Tape instant;
    std::vector<int> resetStates;
    std::vector<int> latchSlots;
    std::vector<int> latchBlocks;
    std::vector<int> rememberSlots;
    std::vector<Expectation> expectations;
    /// Stores the values that stay constant until the next event, and gives the next time at which one is known to
    /// come.
    Tape settle;
    /// Gives each such time apart, to name the block that has too many.
    Tape schedule;
    std::vector<int> scheduleBlocks;
    Tape timeOffset; ///< The largest number that is added to the time on the way to an edge.

    Tape derivative;
    /// Built on first use, since it can be far larger than all the rest. Threads may share it.
    std::function<const Jacobian&()> jacobian;
    std::vector<Loop> loops;
    std::vector<int> unguardedLoops; ///< Nonlinear ones that the steps follow, so that no guard watches their folds.
    std::vector<std::unique_ptr<MatrixProduct>> matrices;

    Probe guards; ///< Each stays at least 0 until an event.
    std::vector<Guard> guardInfo;
    Probe forcing; ///< No signals: only the phases and pivots of the derivative and loops that depend on time alone.

    Tape bells; ///< The z of each exp(−z²), tanh(z) and cosh(z) in the derivative.

    Probe histories;               ///< The delays' inputs, then those of the blocks in `lockStep`.
    std::vector<int> historyFeeds; ///< For each delay.
    std::vector<int> historyBlocks;
    Tape delays;               ///< Each delay's length now, and at most.
    std::vector<int> lockStep; ///< Self-stepping blocks inside feedback loops.
    std::vector<FeedUse> feeds;
    std::vector<int> neededFeeds; ///< All that any of its tapes reads.

    Probe outputs; ///< The results, then the shown signals, then 1 unless some block has made a NaN.
    std::vector<int> outputBlocks;
    int results = 0;
    bool hasHiddenChecks = false; ///< Whether that last signal can be 0.
    /// If the system does nothing but read one feed for each output: those feeds.
    std::optional<std::vector<int>> directFeeds;

    Tape diagnosis; ///< For each check: whether it is active, its value, and its two operands.
    std::vector<PartialCheck> checks;
};

/// A block that advances itself.
struct OutsideBlock {
    std::shared_ptr<const SelfSteppingBlock> description;
    int block = -1;
    int inputs = 0;
    int firstFeed = 0;
    int outputs = 0;
    Tape parameters;
    /// Outside a feedback loop, the system whose results are its inputs. It then runs whole, before its readers.
    std::unique_ptr<System> upstream;
};

struct ShownBlock {
    std::string block;
    std::string type;
    std::vector<std::string> labels;
};

/// A compiled diagram. It never changes, so any number of runs may share it.
struct Model {
    std::string file;
    std::vector<std::string> blocks; ///< Paths, for messages.
    std::vector<std::string> outputs;
    std::vector<ShownBlock> shown;
    std::vector<double> tunables; ///< Their compiled values.
    int inputs = 0;               ///< They are the first feeds.
    int feeds = 0;
    std::vector<OutsideBlock> outside; ///< Each after those that it depends on.
    System system;
    /// Their signals follow the shown ones in `system`, and are the outputs of `twin`.
    std::vector<Agreement> agreements;
    std::shared_ptr<const Model> twin;
    DecisionLog choices; ///< Those made while it was compiled. Each run's log begins with them.
    mutable StepperPool steppers;

    Place placeOf(int block, std::optional<double> time = {}) const
    {
        return {file, block < 0 ? "" : blocks[block], time};
    }
};

} // namespace understudy
