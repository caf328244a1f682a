#include "blocks/common_params.h"
#include "blocks/library.h"
#include "core/diagram/hierarchy.h"

namespace understudy {

// These have no equations: the compiler knows them by name, and turns them into wiring.
std::vector<BlockType> structureBlocks()
{
    return {
        {.name = "Inport",
         .summary =
             "An input of the diagram, with the block's name. At the top it reads that column of the input table.",
         .symbol = "in",
         .ports = fixedPorts({}, {"y"})},
        {.name = "Outport",
         .summary = "An output of the diagram, with the block's name. At the top it is a column of the result.",
         .symbol = "out",
         .params = {{"initial", 0, "In an enabled or triggered subsystem, its value until that first runs"}},
         .ports = fixedPorts({"u"}, {})},
        {.name = "Subsystem",
         .summary = "A diagram as a block. Any other key sets one of that diagram's parameters.",
         .params = {{"file", {}, "The diagram's file", ParamKind::File},
                    {"diagram", {}, "Or the diagram itself", ParamKind::Records}},
         .openParams = true,
         .channels = Channels::Single,
         .ports = [](const BlockParams& params) { return subsystemPorts(*openSubsystem(params).diagram); },
         .identity = [](const BlockParams& params,
                        Identity& identity) { addSubsystemIdentity(params, standardBlocks(), identity); }},
        {.name = "Enable",
         .summary =
             "Gives its subsystem the input enable. While that is not above 0, states stand still and outputs hold.",
         .params = {{"reset", false, "Go back to the initial states on being enabled", ParamKind::Flag}},
         .channels = Channels::Single,
         .ports = fixedPorts({}, {})},
        {.name = "Trigger",
         .summary = "Gives its subsystem the input trigger. The subsystem runs once at each edge of that, and its "
                    "sampled blocks tick then.",
         .params = {edgeParam()},
         .channels = Channels::Single,
         .ports = fixedPorts({}, {})},
        {.name = "Goto",
         .summary = "Sends its input to each From of the same tag in this diagram.",
         .symbol = "[{tag}]",
         .params = {{"tag", "A", "Name of the connection", ParamKind::Text}},
         .ports = fixedPorts({"u"}, {})},
        {.name = "From",
         .summary = "Gives the input of the Goto of the same tag in this diagram.",
         .symbol = "[{tag}]",
         .params = {{"tag", "A", "Name of the connection", ParamKind::Text}},
         .ports = fixedPorts({}, {"y"})},
    };
}

} // namespace understudy
