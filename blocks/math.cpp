#include "blocks/library.h"
#include "core/base/text.h"
#include "core/compile/block_builder.h"
#include "core/expr/parser.h"

namespace understudy {
namespace {

/// One input for each character of the parameter, which must be one of the two `operators`.
auto portPerOperator(const std::string& param, const std::string& operators)
{
    return [=](const BlockParams& params) {
        const std::string text = params.text(param);
        if (text.empty() || text.size() > 10'000 || text.find_first_not_of(operators) != std::string::npos)
            throw Error(param + ": " + inQuotes(text) + " must be one " + operators[0] + " or " + operators[1] +
                        " for each input");
        return Ports{numberedPorts("u", static_cast<int>(text.size())), {"y"}};
    };
}

void sum(BlockBuilder& b)
{
    const std::string signs = b.text("signs");
    Expr total = 0;
    for (std::size_t k = 0; k < signs.size(); ++k) {
        const Expr u = b.input(b.ports().inputs[k]);
        total = signs[k] == '+' ? total + u : total - u;
    }
    b.output("y", total);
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
         .equations = sum},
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
    };
}

} // namespace understudy
