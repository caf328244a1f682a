#include "blocks/common_params.h"
#include "blocks/library.h"

namespace understudy {
namespace {

void showInputs(BlockBuilder& b)
{
    for (const std::string& port : b.ports().inputs) {
        const std::vector<Expr> channels = b.inputChannels(port);
        for (int k = 0; k < std::ssize(channels); ++k)
            b.show(channels.size() == 1 ? port : channelName(port, k), channels[k]);
    }
}

} // namespace

std::vector<BlockType> sinkBlocks()
{
    return {
        {.name = "Scope",
         .summary = "Plots its inputs against time.",
         .params = {inputsParam(1)},
         .channels = Channels::Whole,
         .ports =
             [](const BlockParams& params) {
                 return Ports{countedInputs(params), {}};
             },
         .equations = showInputs},
        {.name = "XYScope",
         .summary = "Plots y against x.",
         .channels = Channels::Single,
         .ports = fixedPorts({"x", "y"}, {}),
         .equations = showInputs},
        {.name = "Display",
         .summary = "Shows the value that u has as the run ends.",
         .symbol = "– – –",
         .channels = Channels::Whole,
         .ports = fixedPorts({"u"}, {}),
         .equations = showInputs},
        {.name = "Stop",
         .summary = "Ends the run as soon as u is other than 0.",
         .ports = fixedPorts({"u"}, {}),
         .equations = [](BlockBuilder& b) { b.stopWhen(isTrue(b.input("u"))); }},
        {.name = "Assert",
         .summary = "Ends the run with an error as soon as u is 0.",
         .params = {{"message", "the assertion fails", "What the error says", ParamKind::Text}},
         .ports = fixedPorts({"u"}, {}),
         .equations = [](BlockBuilder& b) { b.expect(isTrue(b.input("u")), b.text("message") + " (u is {})"); }},
    };
}

} // namespace understudy
