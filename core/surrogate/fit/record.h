#pragma once

#include "core/surrogate/step/free_run.h"

namespace understudy {

/// Kinds of input, from the narrowest to the widest.
enum class Family {
    Like,    ///< As the block sees in its diagram: other words, or the same signal stretched and scaled.
    Retimed, ///< The levels that it sees, with other edges and holds.
    Between, ///< Any levels within the range that it sees.
    Beyond,  ///< Levels outside that range too.
};

/// One run of the real block.
struct Record {
    Family family = Family::Like;
    double start = 0;
    double stop = 0;
    std::vector<Waveform> inputs;
    std::vector<Waveform> outputs;
    /// The times that a fit uses, ascending and before `stop`: close together where something happens.
    std::vector<double> samples;
    Weights targets; ///< A row for each output: its values at the samples, in the frame's units.

    std::vector<double> firstInputs() const;
};

using Records = std::vector<const Record*>;

/// Fills in the record's samples and targets.
void chooseSamples(Record& record, const Frame& frame);
/// Fills in the targets for the samples that it has.
void setTargets(Record& record, const Frame& frame);

/// A network's outputs for a record's inputs.
struct Prediction {
    std::vector<Waveform> outputs; ///< Empty if it ran away.
    double operations = 0;
};

/// Widens `visited`, if given, to hold the states that the run passes through.
Prediction predict(const Network& network, const Record& record, std::span<Interval> visited = {}, float looseness = 1);

/// More trial steps than any sound model of the record needs.
std::int64_t mostTrialsFor(const Record& record);

struct Deviation {
    double meanSquare = 0; ///< Over time.
    double largest = 0;
};

/// Looks at every segment of both, so that no edge slips between samples.
Deviation deviationOf(const Waveform& prediction, const Waveform& truth);

/// Free-run errors of the worst output, as shares of the frame's range. Infinite if a run ran away.
struct Errors {
    double nrmse = 0;
    double maxError = 0;
    double operations = 0; ///< The mean of a run.
};

Errors errorsOf(const Network& network, const Records& records);

/// Those of the records whose family is within [narrowest, widest].
Records ofFamilies(const Records& records, Family narrowest, Family widest);

/// A model's errors on inputs like those that the block sees, and on the widened ones.
struct Validation {
    Errors like;
    Errors widened;

    Validation() = default;
    Validation(const Network& network, const Records& records);

    /// At most 1 if the model is accurate enough for `target`, with a margin for the inputs that were not tried.
    /// Widened inputs count only as long as they are nearly within reach.
    double shortfall(double target) const;
};

} // namespace understudy
