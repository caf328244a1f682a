#pragma once

#include "core/surrogate/fit/record.h"
#include "core/surrogate/step/guarded_network.h"

#include <functional>

namespace understudy {

class Excitation;

/// The runs of the real block by which a surrogate's envelope is drawn.
struct Evidence {
    Records runs; ///< All that training and validation used, and the diagram's own.
    Records validation;
    Family widest = Family::Beyond; ///< That the real block could always do.
    /// Runs the real block on further inputs, from up to `jobs` threads.
    std::function<void(Record&)> oracle;
    int jobs = 0;
    bool costly = false; ///< Whether further runs are too dear for anything but a few long rests.
};

/// What the network and its twin were shown to handle within `target`, or within their error on inputs like those
/// seen if that is larger.
Envelope envelopeOf(GuardedNetwork guarded, const Evidence& evidence, const Excitation& excitation, double target);

} // namespace understudy
