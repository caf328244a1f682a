#include "blocks/library.h"
#include "core/base/text.h"
#include "core/compile/block_builder.h"
#include "core/expr/parser.h"

#include <algorithm>

namespace understudy {
namespace {

/// One entry of `states` or `outputs`.
struct Record {
    std::string name;
    const Fields* fields;

    const Value& at(const std::string& key) const
    {
        if (const Value* value = fields->find(key))
            return *value;
        throw Error(inQuotes(key) + " is missing");
    }

    /// Names the record in any Error.
    template <class Work>
    void reading(const std::string& kind, Work work) const
    {
        try {
            work();
        } catch (const Error& error) {
            throw Error(kind + " " + name + ": " + error.cause());
        }
    }
};

std::vector<Record> recordsOf(const BlockParams& params, const std::string& param, const std::vector<std::string>& keys)
{
    const Value::List* list = params.value(param).list();
    if (list == nullptr)
        throw Error(param + " must be a list of objects with " + listed(keys));
    std::vector<Record> records;
    for (const Value& item : *list) {
        const Value* name = item.fields() == nullptr ? nullptr : item.fields()->find("name");
        if (name == nullptr || name->text() == nullptr || name->text()->empty())
            throw Error(param + ": entry " + std::to_string(records.size() + 1) + " must be an object with a name");
        for (const Field& field : *item.fields()) {
            if (std::ranges::count(keys, field.name) == 0)
                throw Error(param + ": " + *name->text() + " has the unknown key " + inQuotes(field.name) +
                            "; there are " + listed(keys));
        }
        records.push_back({*name->text(), item.fields()});
    }
    return records;
}

std::vector<Record> outputsOf(const BlockParams& params)
{
    return recordsOf(params, "outputs", {"name", "value"});
}

Ports ports(const BlockParams& params)
{
    Ports found{params.names("inputs")};
    for (const Record& output : outputsOf(params))
        found.outputs.push_back(output.name);
    return found;
}

void equations(BlockBuilder& b)
{
    ParameterScope::Values signals;
    const auto declare = [&](const std::string& name, Expr value) {
        checkIdentifier(name);
        if (!signals.emplace(name, value).second)
            throw Error("the name " + inQuotes(name) + " is used twice");
    };
    for (const std::string& input : b.ports().inputs)
        declare(input, b.input(input));
    const std::vector<Record> records = recordsOf(b, "states", {"name", "x0", "der"});
    std::vector<Variable> states;
    for (const Record& record : records) {
        record.reading("state", [&] {
            states.push_back(b.state(record.fields->find("x0") == nullptr ? 0 : b.scope().evaluate(record.at("x0"))));
        });
        declare(record.name, states.back().value);
    }
    for (std::size_t k = 0; k < records.size(); ++k)
        records[k].reading("state", [&] { b.derivative(states[k], b.formula(records[k].at("der"), signals)); });
    for (const Record& output : outputsOf(b))
        output.reading("output", [&] { b.output(output.name, b.formula(output.at("value"), signals)); });
}

} // namespace

BlockType equationsBlock()
{
    return {.name = "Equations",
            .summary = "Differential equations of your own, with named inputs, states and outputs.",
            .symbol = "x′ = f(x, u)",
            .params = {{"inputs", Value::List{}, "Names of the inputs", ParamKind::Names, "", {}, Value::List{"u"}},
                       {"states",
                        Value::List{},
                        "Each state's name, initial value x0 and derivative der",
                        ParamKind::Records,
                        "",
                        {},
                        Value::List{Fields{{"name", "x"}, {"x0", 0}, {"der", "-x"}}}},
                       {.name = "outputs",
                        .help = "Each output's name and value",
                        .kind = ParamKind::Records,
                        .example = Value::List{Fields{{"name", "y"}, {"value", "t"}}}}},
            .ports = ports,
            .equations = equations};
}

} // namespace understudy
