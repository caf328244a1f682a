#include "core/surrogate/fit/envelope.h"

#include "core/surrogate/fit/excitation.h"

namespace understudy {

Envelope envelopeOf(const GuardedNetwork& guarded, const Evidence& evidence, const Excitation& excitation,
                    Family widest, double target)
{
    const Network& network = guarded.network;
    const Records& validation = evidence.validation;
    if (errorsOf(network, ofFamilies(validation, Family::Beyond, Family::Beyond)).maxError > target)
        widest = Family::Between;

    Envelope envelope;
    for (int j = 0; j < network.inputs(); ++j) {
        const Interval levels = excitation.levels(j, widest);
        envelope.inputs.push_back(levels.widened(levels.width() / 200));
    }
    envelope.states.resize(network.states());
    for (const auto* part : {&evidence.validation, &evidence.training}) {
        for (const Record* record : ofFamilies(*part, Family::Like, widest))
            predict(network, *record, envelope.states);
    }
    for (Interval& range : envelope.states)
        range = range.widened(0.1 * range.width() + 0.02);

    for (const Scale& scale : network.frame.outputs)
        envelope.disagreement.push_back(0.75 * target * 2 * scale.half);
    // A surrogate whose error the user accepts must still run on what it was tested for.
    for (const Record* record : ofFamilies(validation, Family::Like, Family::Like)) {
        const Prediction own = predict(network, *record);
        const Prediction twin = predict(guarded.twin, *record, {}, twinLooseness);
        for (std::size_t o = 0; o < std::min(own.outputs.size(), twin.outputs.size()); ++o) {
            const double usual = deviationOf(own.outputs[o], twin.outputs[o]).largest;
            envelope.disagreement[o] = std::max(envelope.disagreement[o], 2 * usual);
        }
    }
    return envelope;
}

} // namespace understudy
