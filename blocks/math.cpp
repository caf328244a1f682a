#include "blocks/common_params.h"
#include "blocks/library.h"
#include "core/base/text.h"
#include "core/compile/block_builder.h"
#include "core/expr/parser.h"

#include <algorithm>

namespace understudy {
namespace {

/// One input for each character of the parameter, which must be one of the two `operators`.
auto portPerOperator(const std::string& param, const std::string& operators)
{
    return [=](const BlockParams& params) {
        return Ports{numberedPorts("u", operatorCount(params, param, operators)), {"y"}};
    };
}

void product(BlockBuilder& b)
{
    const std::string ops = b.text("ops");
    Expr total = 1;
    for (std::size_t k = 0; k < ops.size(); ++k) {
        const Expr u = b.input(b.ports().inputs[k]);
        total = ops[k] == '*' ? total * u : total / u;
    }
    b.output("y", total);
}

Ports functionPorts(const BlockParams& params)
{
    Ports ports{params.names("inputs"), {"y"}};
    for (const std::string& name : ports.inputs) {
        checkIdentifier(name);
        if (name == "y")
            throw Error("the name \"y\" is taken");
    }
    return ports;
}

void function(BlockBuilder& b)
{
    ParameterScope::Values inputs;
    for (const std::string& name : b.ports().inputs)
        inputs[name] = b.input(name);
    b.output("y", b.formula(b.value("expression"), inputs));
}

/// An input of `width` channels; a single one stands for each.
std::vector<Expr> channelsOf(const BlockBuilder& b, const std::string& port, std::size_t width)
{
    std::vector<Expr> channels = b.inputChannels(port);
    if (channels.size() != 1 && channels.size() != width)
        throw Error(port + " has " + std::to_string(channels.size()) + " channels, but it must have 1 or " +
                    std::to_string(width));
    channels.resize(width, Expr(channels[0]));
    return channels;
}

std::size_t widestInput(const BlockBuilder& b)
{
    std::size_t width = 1;
    for (const std::string& port : b.ports().inputs)
        width = std::max(width, b.inputChannels(port).size());
    return width;
}

void minMax(BlockBuilder& b)
{
    const auto pick = b.text("function") == "min" ? min : max;
    const std::vector<std::string>& ports = b.ports().inputs;
    const std::size_t width = widestInput(b);
    std::vector<Expr> y = channelsOf(b, ports[0], width);
    for (std::size_t port = 1; port < ports.size(); ++port)
        std::ranges::transform(y, channelsOf(b, ports[port], width), y.begin(), pick);
    for (; ports.size() == 1 && y.size() > 1; y.pop_back())
        y[0] = pick(y[0], y.back());
    b.outputChannels("y", y);
}

void polynomial(BlockBuilder& b)
{
    const std::vector<double> coefficients = b.numbers("coefficients");
    b.require(!coefficients.empty(), "coefficients must not be empty");
    Expr y = 0;
    for (const double coefficient : coefficients)
        y = y * b.input("u") + coefficient;
    b.output("y", y);
}

void dotProduct(BlockBuilder& b)
{
    const std::vector<Expr> first = channelsOf(b, "u1", widestInput(b));
    const std::vector<Expr> second = channelsOf(b, "u2", first.size());
    Expr y = 0;
    for (std::size_t k = 0; k < first.size(); ++k)
        y = y + first[k] * second[k];
    b.outputChannels("y", {y});
}

std::vector<std::vector<double>> gainMatrix(const BlockParams& params)
{
    const Value::List* rows = params.value("k").list();
    if (rows != nullptr && rows->empty())
        throw Error("k must not be empty");
    return rows != nullptr && rows->front().list() != nullptr ? params.matrix("k")
                                                              : std::vector(1, params.numbers("k"));
}

void matrixGain(BlockBuilder& b)
{
    const std::vector<std::vector<double>> k = gainMatrix(b);
    const std::vector<Expr> u = b.inputChannels("u");
    if (k[0].size() != u.size())
        throw Error("k needs a column for each channel of u: it has " + std::to_string(k[0].size()) + ", and u has " +
                    std::to_string(u.size()));
    b.outputChannels("y", multiply(k, u));
}

} // namespace

std::vector<BlockType> mathBlocks()
{
    return {
        {.name = "Gain",
         .summary = "y = k·u.",
         .symbol = "{k}",
         .params = {{"k", 1, "The factor"}},
         .equations = [](BlockBuilder& b) { b.output("y", b.param("k") * b.input("u")); }},
        {.name = "Sum",
         .summary = "Adds and subtracts its inputs.",
         .symbol = "Σ",
         .params = {{"signs", "++", "One + or - for each input", ParamKind::Text}},
         .ports = portPerOperator("signs", "+-"),
         .equations = [](BlockBuilder& b) { b.output("y", signedSum(b)); }},
        {.name = "Product",
         .summary = "Multiplies and divides by its inputs.",
         .symbol = "Π",
         .params = {{"ops", "**", "One * or / for each input", ParamKind::Text}},
         .ports = portPerOperator("ops", "*/"),
         .equations = product},
        {.name = "Function",
         .summary = "y = an expression of its inputs, the time t and the diagram's parameters.",
         .symbol = "{expression}",
         .params = {{"inputs", Value::List{"u"}, "Names of the inputs", ParamKind::Names},
                    {.name = "expression", .help = "The output", .kind = ParamKind::Formula, .example = "u^2"}},
         .ports = functionPorts,
         .equations = function},
        {.name = "Abs", .summary = "y = |u|.", .equations = [](BlockBuilder& b) { b.output("y", abs(b.input("u"))); }},
        {.name = "Sign",
         .summary = "1 while u > 0, −1 while u < 0, and 0 while u is 0.",
         .equations = [](BlockBuilder& b) { b.output("y", sign(b.input("u"))); }},
        {.name = "MinMax",
         .summary = "The least or greatest of its inputs; with one input, of that input's channels.",
         .symbol = "{function}",
         .params = {choiceParam("function", "Which one it gives", {"min", "max"}), inputsParam(2)},
         .channels = Channels::Whole,
         .ports = countedInputsToY,
         .widths =
             [](const BlockParams&, const std::vector<int>& inputs) {
                 return std::vector{inputs.size() == 1 ? 1 : std::ranges::max(inputs)};
             },
         .equations = minMax},
        {.name = "Polynomial",
         .summary = "y = a polynomial in u.",
         .symbol = "P(u)",
         .params = {listParam("coefficients", "Descending powers of u, down to the constant term", {1, 0, -1})},
         .equations = polynomial},
        {.name = "DotProduct",
         .summary = "Multiplies its two inputs channel by channel, and adds up the products.",
         .symbol = "u · v",
         .channels = Channels::Whole,
         .ports = fixedPorts({"u1", "u2"}, {"y"}),
         .equations = dotProduct},
        {.name = "MatrixGain",
         .summary = "y = k·u, where k is a matrix with a column for each channel of u and a row for each of y.",
         .symbol = "K · u",
         .params = {{"k", 1, "A list of rows; a plain list is one row", ParamKind::Matrix}},
         .channels = Channels::Whole,
         .widths = [](const BlockParams& params,
                      const std::vector<int>&) { return std::vector{static_cast<int>(gainMatrix(params).size())}; },
         .equations = matrixGain},
    };
}

} // namespace understudy
