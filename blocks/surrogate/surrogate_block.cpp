#include "blocks/library.h"
#include "blocks/surrogate/in_loop.h"
#include "core/surrogate/surrogate.h"

namespace understudy {
namespace {

Ports portsOfFile(const BlockParams& params)
{
    Surrogate surrogate = readSurrogate(params.file("file"));
    return {std::move(surrogate.inputNames), std::move(surrogate.outputNames)};
}

void build(BlockBuilder& b)
{
    const bool swapped = !b.block().surrogate.empty();
    const auto surrogate = std::make_shared<const Surrogate>(
        readSurrogate(swapped ? resolvePath(b.block().surrogate, b.scope().folder()) : b.file("file")));
    if (swapped)
        checkIdentity(*surrogate, identityOf(b));
    const bool extrapolate = !swapped && b.flag("extrapolate");
    if (b.ports().inputs.size() != surrogate->inputNames.size() ||
        b.ports().outputs.size() != surrogate->outputNames.size())
        throw Error("the surrogate does not fit this block: it has other ports");

    std::vector<Expr> inputs;
    for (const std::string& port : surrogate->inputNames)
        inputs.push_back(b.input(port));
    const std::vector<Expr> outputs = b.inFeedbackLoop() ? buildInLoop(b, *surrogate, inputs, extrapolate)
                                                         : b.selfStepping(selfSteppingSurrogate(surrogate, extrapolate),
                                                                          inputs, surrogate->network.outputs());
    for (std::size_t o = 0; o < outputs.size(); ++o)
        b.output(surrogate->outputNames[o], outputs[o]);
}

} // namespace

std::vector<BlockType> surrogateBlocks()
{
    return {{
        .name = "Surrogate",
        .summary = "A trained stand-in, with the ports of the block that it learned.",
        .params = {{"file", {}, "The .surrogate file", ParamKind::File},
                   {"extrapolate", false, "Answer outside the envelope too, where nothing is known of its accuracy",
                    ParamKind::Flag}},
        .channels = Channels::Single,
        .ports = portsOfFile,
        .identity = [](const BlockParams& params,
                       Identity& identity) { identity["file"] = digestOf(readSurrogate(params.file("file"))); },
        .equations = build,
    }};
}

} // namespace understudy
