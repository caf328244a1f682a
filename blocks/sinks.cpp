#include "blocks/library.h"
#include "core/compile/block_builder.h"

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
         .params = {{"inputs", 1, "How many inputs", ParamKind::Integer}},
         .channels = Channels::Whole,
         .ports =
             [](const BlockParams& params) {
                 return Ports{oneOrNumbered("u", params.integer("inputs", 1, 1000)), {}};
             },
         .equations = showInputs},
    };
}

} // namespace understudy
