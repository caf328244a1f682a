#include "core/study/surrogate_timing.h"

#include "core/diagram/hierarchy.h"
#include "core/study/figures.h"
#include "core/surrogate/surrogate.h"

#include <QTemporaryDir>

namespace understudy {

double secondsInPlaceOf(const Diagram& diagram, const std::string& block, const Surrogate& surrogate,
                        const Record& record, std::int64_t samples, const Registry& registry)
{
    const QTemporaryDir folder;
    if (!folder.isValid())
        throw Error("no temporary folder can be made: " + folder.errorString().toStdString());
    const std::string file = folder.filePath("timed.surrogate").toStdString();
    writeSurrogate(surrogate, file);
    Diagram alone = isolateBlock(diagram, block, registry);
    const auto seconds = [&] {
        const CompiledDiagram compiled = compile(alone, registry);
        SimulationSettings settings = compiled.settings;
        settings.start = record.start;
        settings.stop = record.stop;
        settings.samples = samples;
        return leastSeconds([&] { return simulate(*compiled.model, settings, {record.inputs}, {}).seconds; });
    };
    Block& swapped = alone.blocks.front();
    try {
        swapped.surrogate = file;
        return seconds();
    } catch (const Error& error) {
        if (error.kind() != Error::Kind::OutsideEnvelope)
            throw;
        swapped = {swapped.name, "Surrogate", {{"file", file}, {"extrapolate", true}}};
        return seconds();
    }
}

} // namespace understudy
