#include "core/diagram/parameter_scope.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/expr/graph.h"
#include "core/expr/parser.h"

#include <algorithm>

namespace understudy {
namespace {

using Definitions = std::map<std::string_view, const Value*>;

/// The first of the parameters that `definition` uses which still has no value.
Definitions::const_iterator firstNeeded(const Value& definition, const Definitions& open)
{
    auto needed = open.end();
    if (const std::string* text = definition.text()) {
        parseExpression(*text, [&](std::string_view name) {
            needed = needed == open.end() ? open.find(name) : needed;
            return Expr(1);
        });
    }
    return needed;
}

} // namespace

ParameterScope::ParameterScope(const Fields& parameters, std::filesystem::path folder, Values given)
    : m_values(std::move(given)), m_folder(std::move(folder))
{
    Definitions open;
    for (const Field& parameter : parameters) {
        if (!m_values.contains(parameter.name))
            open.emplace(parameter.name, &parameter.value);
    }
    std::vector<Definitions::const_iterator> waiting;
    while (!open.empty()) {
        if (waiting.empty())
            waiting.emplace_back(open.begin());
        const auto [name, definition] = *waiting.back();
        auto needed = open.cend();
        try {
            checkIdentifier(name);
            needed = firstNeeded(*definition, open);
            if (needed == open.end())
                m_values.emplace(name, evaluate(*definition));
        } catch (const Error& error) {
            throw Error("parameter " + std::string(name) + ": " + error.cause());
        }
        if (needed == open.end()) {
            open.erase(waiting.back());
            waiting.pop_back();
            continue;
        }
        std::vector<std::string> cycle;
        for (auto member = std::ranges::find(waiting, needed); member != waiting.end(); ++member)
            cycle.emplace_back((*member)->first);
        if (!cycle.empty())
            throw Error(cycle.size() == 1 ? "the parameter " + cycle[0] + " is defined by itself"
                                          : "the parameters " + listed(cycle) + " are defined by each other");
        waiting.push_back(needed);
    }
}

Expr ParameterScope::lookUp(std::string_view name, const Values& others) const
{
    if (const auto found = m_values.find(name); found != m_values.end())
        return found->second;
    std::vector<std::string> known;
    for (const Values* values : {&others, &m_values}) {
        for (const auto& entry : *values)
            known.push_back(entry.first);
    }
    throw Error(name == "t" ? "the time t is known only in a block's equations"
                            : "unknown name " + inQuotes(name) + suggestion(name, known));
}

Expr ParameterScope::evaluate(const Value& value) const
{
    if (const double* number = value.number())
        return *number;
    if (value.text() == nullptr)
        throw Error("expected a number or an expression, not " + inQuotes(toJson(value)));
    const Expr result = parseExpression(*value.text(), [this](std::string_view name) { return lookUp(name); });
    Graph* graph = result.graph();
    if (!std::isfinite(graph == nullptr ? result.constant().value_or(0) : (*graph)[result.idIn(*graph)].value))
        throw Error(inQuotes(*value.text()) + " is not a finite number");
    return result;
}

double ParameterScope::number(const Value& value) const
{
    return frozen(evaluate(value));
}

} // namespace understudy
