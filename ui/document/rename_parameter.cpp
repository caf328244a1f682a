#include "ui/document/rename_parameter.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/parser.h"
#include "ui/document/parameter_uses.h"

namespace understudy::edits {

void renameParameter(Diagram& diagram, const std::string& from, const std::string& to, const Registry& registry)
{
    checkIdentifier(to);
    if (diagram.parameters.find(to))
        throw Error("another parameter is named " + inQuotes(to));
    // In expressions `t` and `pi` never meant a parameter.
    const Substitution replace = [&](const std::string& name) {
        return name == from && from != "t" && from != "pi" ? Value(to) : Value();
    };
    std::vector<Field> parameters;
    for (const Field& parameter : diagram.parameters)
        parameters.push_back({parameter.name == from ? to : parameter.name, substituted(parameter.value, replace)});
    diagram.parameters = Fields(std::move(parameters));
    for (const Field& setting : Fields(diagram.simulation)) {
        if (setting.name != "method")
            diagram.simulation.set(setting.name, substituted(setting.value, replace));
    }
    for (Block& block : diagram.blocks) {
        if (ownSignalsOf(block, registry).contains(to) && namesUsedBy(block, registry).contains(from))
            throw Error(block.name + " uses it, and has a signal of its own named " + inQuotes(to));
        substitute(block, replace, registry);
    }
}

void renameParameter(Block& subsystem, const std::string& from, const std::string& to, const Registry& registry)
{
    const BlockType& type = registry.typeOf(subsystem);
    if (type.findParam(to) || subsystem.params.find(to))
        throw Error("the subsystem's block has a " + inQuotes(to) + " of its own");
    const auto inner = std::make_shared<Diagram>(**subsystem.params.find("diagram")->diagram());
    renameParameter(*inner, from, to, registry);
    std::vector<Field> params;
    for (const Field& param : subsystem.params)
        params.push_back({param.name == from && !type.findParam(from) ? to : param.name, param.value});
    subsystem.params = Fields(std::move(params));
    subsystem.params.set("diagram", Value::Inner(inner));
}

} // namespace understudy::edits
