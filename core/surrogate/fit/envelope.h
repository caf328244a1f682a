#pragma once

#include "core/surrogate/fit/record.h"
#include "core/surrogate/step/guarded_network.h"

namespace understudy {

class Excitation;

/// The runs of the real block by which a surrogate's envelope is drawn.
struct Evidence {
    Records training;
    Records validation;
};

/// What the network and its twin were shown to handle within `target`, up to the `widest` family.
Envelope envelopeOf(const GuardedNetwork& guarded, const Evidence& evidence, const Excitation& excitation,
                    Family widest, double target);

} // namespace understudy
