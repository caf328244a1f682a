#include "core/diagram/block_params.h"

#include "core/base/text.h"
#include "core/expr/parser.h"

#include <algorithm>
#include <cmath>

namespace understudy {
namespace {

/// A single value reads as a list of one.
std::span<const Value> asList(const Value& value)
{
    return value.list() != nullptr ? std::span(*value.list()) : std::span(&value, 1);
}

const std::string& asText(const Value& value)
{
    if (value.text() == nullptr)
        throw Error("expected text in quotes, not " + inQuotes(toJson(value)));
    return *value.text();
}

std::vector<double> asNumbers(const Value& value, const ParameterScope& scope)
{
    std::vector<double> numbers;
    for (const Value& item : asList(value))
        numbers.push_back(scope.number(item));
    return numbers;
}

/// Numbers in place of expressions, however deep in lists.
std::string evaluatedText(const Value& value, const ParameterScope& scope)
{
    if (value.list() == nullptr)
        return exactText(scope.number(value));
    std::string text;
    for (const Value& item : *value.list())
        text += (text.empty() ? "" : ", ") + evaluatedText(item, scope);
    return "[" + text + "]";
}

/// Equations without their spaces, and records without their paths or the order of their keys.
std::string plainText(const Value& value, const ParameterScope& scope, Identity& identity)
{
    std::string text;
    if (value.list() != nullptr) {
        for (const Value& item : *value.list())
            text += plainText(item, scope, identity) + "; ";
    } else if (value.fields() != nullptr) {
        std::map<std::string, std::string> sorted;
        for (const Field& field : *value.fields()) {
            if (field.name != "file")
                sorted[field.name] = plainText(field.value, scope, identity);
        }
        for (const auto& [name, entry] : sorted)
            text.append(name).append("=").append(entry).append(" ");
    } else {
        text = paramText(value);
        std::erase_if(text, [](char c) { return c == ' ' || c == '\n' || c == '\t' || c == '\r'; });
        try {
            parseExpression(text, [&](std::string_view name) {
                if (const auto found = scope.values().find(name); found != scope.values().end())
                    identity["the parameter " + found->first] = exactText(frozen(found->second));
                return Expr(1);
            });
        } catch (const Error&) {
            return text; // It is no expression, so it uses no parameter.
        }
    }
    return text;
}

} // namespace

void BlockParams::check() const
{
    for (const Field& param : m_block.params) {
        const ParamSpec* spec = m_type.findParam(param.name);
        if (spec == nullptr && !m_type.openParams) {
            std::vector<std::string> known;
            for (const ParamSpec& other : m_type.params)
                known.push_back(other.name);
            const std::string hint = suggestion(param.name, known);
            throw Error(m_type.name + " has no parameter " + inQuotes(param.name) +
                        (hint.empty() && !known.empty() ? "; it has " + listed(known) : hint));
        }
        if (spec == nullptr || param.value.isNull())
            continue;
        if (spec->kind == ParamKind::Flag) {
            flag(param.name);
        } else if (spec->kind == ParamKind::Choice) {
            if (std::ranges::find(spec->choices, text(param.name)) == spec->choices.end())
                throw Error(param.name + ": " + inQuotes(text(param.name)) + " is none of " + listed(spec->choices));
        } else if (spec->kind == ParamKind::Number || spec->kind == ParamKind::Integer) {
            reading(param.name, [this](const Value& given) {
                const bool perChannel = m_type.channels == Channels::Each && !asList(given).empty();
                for (const Value& item : perChannel ? asList(given) : std::span(&given, 1))
                    m_scope.evaluate(item);
            });
        }
    }
}

bool BlockParams::has(std::string_view name) const
{
    const Value* given = m_block.params.find(name);
    const ParamSpec* spec = m_type.findParam(name);
    return (given != nullptr && !given->isNull()) || (spec != nullptr && !spec->defaultValue.isNull());
}

const Value& BlockParams::value(std::string_view name) const
{
    if (const Value* given = m_block.params.find(name); given != nullptr && !given->isNull())
        return *given;
    if (!has(name))
        throw Error("the parameter " + inQuotes(name) + " is missing");
    return m_type.findParam(name)->defaultValue;
}

Expr BlockParams::symbolic(std::string_view name, int channel) const
{
    return reading(name, [&](const Value& given) {
        const bool perChannel = m_type.channels == Channels::Each && !asList(given).empty();
        return m_scope.evaluate(perChannel ? asList(given)[asList(given).size() == 1 ? 0 : channel] : given);
    });
}

double BlockParams::number(std::string_view name) const
{
    return reading(name, [this](const Value& given) { return m_scope.number(given); });
}

int BlockParams::integer(std::string_view name, int least, int most) const
{
    const double given = number(name);
    if (given != std::floor(given) || given < least || given > most)
        throw Error(std::string(name) + " must be a whole number from " + std::to_string(least) + " to " +
                    std::to_string(most) + ", not " + roundedText(given));
    return static_cast<int>(given);
}

bool BlockParams::flag(std::string_view name) const
{
    return reading(name, [](const Value& given) {
        if (given == Value(true) || given == Value(1))
            return true;
        if (given == Value(false) || given == Value(0))
            return false;
        throw Error("expected true or false, not " + inQuotes(toJson(given)));
    });
}

std::string BlockParams::text(std::string_view name) const
{
    return reading(name, asText);
}

std::filesystem::path BlockParams::file(std::string_view name) const
{
    return resolvePath(text(name), m_scope.folder());
}

std::vector<double> BlockParams::numbers(std::string_view name) const
{
    return reading(name, [this](const Value& given) { return asNumbers(given, m_scope); });
}

std::vector<std::vector<double>> BlockParams::matrix(std::string_view name) const
{
    return reading(name, [this](const Value& given) {
        std::vector<std::vector<double>> rows;
        for (const Value& row : asList(given)) {
            rows.push_back(asNumbers(row, m_scope));
            if (rows.back().size() != rows.front().size())
                throw Error("row " + std::to_string(rows.size()) + " is not as long as the first");
        }
        return rows;
    });
}

std::vector<std::string> BlockParams::names(std::string_view name) const
{
    return reading(name, [](const Value& given) {
        std::vector<std::string> found;
        for (const Value& item : asList(given))
            found.push_back(asText(item));
        return found;
    });
}

Ports portsOf(const BlockParams& params)
{
    return params.type().ports ? params.type().ports(params) : Ports{{"u"}, {"y"}};
}

Identity identityOf(const BlockParams& params)
{
    Identity identity{{"type", params.type().name}};
    for (const ParamSpec& spec : params.type().params) {
        if (!params.has(spec.name) || spec.kind == ParamKind::File || params.value(spec.name).diagram() != nullptr)
            continue;
        const Value& value = params.value(spec.name);
        std::string text;
        if (spec.kind == ParamKind::Flag)
            text = params.flag(spec.name) ? "true" : "false";
        else if (spec.kind == ParamKind::Formula || spec.kind == ParamKind::Records)
            text = plainText(value, params.scope(), identity);
        else if (spec.kind == ParamKind::Text || spec.kind == ParamKind::Choice || spec.kind == ParamKind::Names)
            text = paramText(value);
        else
            text = evaluatedText(value, params.scope());
        identity[spec.name] = text;
    }
    if (params.type().identity)
        params.type().identity(params, identity);
    return identity;
}

} // namespace understudy
