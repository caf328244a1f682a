#include "blocks/common_params.h"
#include "blocks/library.h"
#include "core/base/text.h"

#include <algorithm>
#include <numeric>

namespace understudy {
namespace {

void mux(BlockBuilder& b)
{
    std::vector<Expr> y;
    for (const std::string& port : b.ports().inputs)
        std::ranges::copy(b.inputChannels(port), std::back_inserter(y));
    b.outputChannels("y", y);
}

int demuxOutputs(const BlockParams& params)
{
    return params.integer("outputs", 1, 1000);
}

void demux(BlockBuilder& b)
{
    const std::vector<Expr> u = b.inputChannels("u");
    const int outputs = demuxOutputs(b);
    if (u.size() % outputs != 0)
        throw Error("the channels of u, " + std::to_string(u.size()) + " in all, cannot be shared equally among " +
                    std::to_string(outputs) + " outputs");
    const auto width = std::ssize(u) / outputs;
    for (int k = 0; k < outputs; ++k)
        b.outputChannels(b.ports().outputs[k], {u.begin() + k * width, u.begin() + (k + 1) * width});
}

void selector(BlockBuilder& b)
{
    const std::vector<Expr> u = b.inputChannels("u");
    std::vector<Expr> y;
    for (const double index : b.numbers("indices")) {
        if (index != std::floor(index) || index < 1 || index > static_cast<double>(u.size()))
            throw Error("indices: u has no channel " + exactText(index) + "; they count from 1 to " +
                        std::to_string(u.size()));
        y.push_back(u[static_cast<std::size_t>(index) - 1]);
    }
    b.require(!y.empty(), "indices must not be empty");
    b.outputChannels("y", y);
}

Ports multiportPorts(const BlockParams& params)
{
    Ports ports{countedInputs(params), {"y"}};
    ports.inputs.insert(ports.inputs.begin(), "control");
    return ports;
}

void multiportSwitch(BlockBuilder& b)
{
    const int count = static_cast<int>(b.ports().inputs.size()) - 1;
    const Expr control = b.input("control");
    const Expr place = floor(control) + (b.flag("zero_based") ? 1 : 0);
    b.expect(place >= 1 && place <= count, "control names the input {}, which does not exist", floor(control));
    Expr y = b.input(b.ports().inputs[1]);
    for (int k = 2; k <= count; ++k)
        y = select(place >= k, b.input(b.ports().inputs[k]), y);
    b.output("y", y);
}

} // namespace

std::vector<BlockType> routingBlocks()
{
    return {
        {.name = "Mux",
         .summary = "Joins the channels of its inputs into one wire, in order.",
         .params = {inputsParam(2)},
         .channels = Channels::Whole,
         .ports = countedInputsToY,
         .widths =
             [](const BlockParams&, const std::vector<int>& inputs) {
                 return std::vector{std::reduce(inputs.begin(), inputs.end())};
             },
         .equations = mux},
        {.name = "Demux",
         .summary = "Shares the channels of u equally among its outputs, in order.",
         .params = {{"outputs", 2, "How many outputs", ParamKind::Integer}},
         .channels = Channels::Whole,
         .ports =
             [](const BlockParams& params) {
                 return Ports{{"u"}, oneOrNumbered("y", demuxOutputs(params))};
             },
         .widths =
             [](const BlockParams& params, const std::vector<int>& inputs) {
                 return std::vector<int>(demuxOutputs(params), inputs[0] / demuxOutputs(params));
             },
         .equations = demux},
        {.name = "Selector",
         .summary = "Picks channels of u, in any order.",
         .symbol = "u{indices}",
         .params = {{"indices", Value::List{1}, "The channels, counted from 1", ParamKind::Numbers}},
         .channels = Channels::Whole,
         .widths =
             [](const BlockParams& params, const std::vector<int>&) {
                 return std::vector{static_cast<int>(params.numbers("indices").size())};
             },
         .equations = selector},
        {.name = "MultiportSwitch",
         .summary = "Passes on the input whose number is control, rounded down. It is an error if there is none.",
         .params = {inputsParam(3), {"zero_based", false, "Whether 0 picks the first input", ParamKind::Flag}},
         .ports = multiportPorts,
         .equations = multiportSwitch},
    };
}

} // namespace understudy
