#pragma once

#include "core/surrogate/fit/random.h"
#include "core/surrogate/fit/record.h"

#include <string>

namespace understudy {

/// What a candidate learns from. The records outlive it.
struct Lesson {
    Frame frame;
    double holdTime = 1;    ///< The usual time between an input's swings, in T0.
    bool hasLevels = false; ///< Whether all inputs that the block sees switch between a few levels.
    /// How far each output (a row) jumps with each input, in the frame's units. Empty if none does.
    Weights feedthrough;
    Records training;
    Records validation;
    /// Of the frame's inputs, so many are the block's own, and so many of the next are its varied parameters.
    int ports = 0;
    int parameters = 0;
    /// Runs the real block on a record's inputs at another point.
    std::function<Record(const Record&, const ParameterPoint&)> rerun;
    double target = 0.02;
    bool onlyWords = false; ///< Whether every record is a stream of words.
    Progress progress;      ///< Its fractions are those of this one fit.
};

/// The frame and the feedthrough that the records show.
Lesson lessonFrom(const Records& records, const class Excitation& excitation);

/// One kind of model. Its fit uses one thread, and depends on its arguments alone.
struct Candidate {
    std::string name;
    std::string title;
    Network (*fit)(const Lesson& lesson, Random random);
};

/// The slowest to fit comes first.
const std::vector<Candidate>& candidates();

/// Filters of the inputs and a linear read-out: the baseline.
Network fitLinear(const Lesson& lesson, Random random);
/// The grid of coupled cells of Eq. 8 and 9, fitted on inputs like those seen, as published.
Network fitCellular(const Lesson& lesson, Random random);
/// The dense reservoir of Eq. 6, without its replayed term, fitted likewise.
Network fitDense(const Lesson& lesson, Random random);
/// Fixed random units that see the outputs, and one ridge regression on the outputs' derivatives.
Network fitFedBack(const Lesson& lesson, Random random);
/// A small fed-back reservoir, with all weights trained on the free-run error.
Network fitRefined(const Lesson& lesson, Random random);

/// The same function, with a lane of silent units where it is most wrong.
Network grown(const Network& network, const Records& records, Random& random);

} // namespace understudy
