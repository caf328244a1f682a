#include "core/diagram/block_type.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/diagram/diagram_file.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace understudy {

const ParamSpec* BlockType::findParam(std::string_view param) const
{
    const auto found = std::ranges::find(params, param, &ParamSpec::name);
    return found == params.end() ? nullptr : &*found;
}

std::function<Ports(const BlockParams&)> fixedPorts(std::vector<std::string> inputs, std::vector<std::string> outputs)
{
    return [ports = Ports{std::move(inputs), std::move(outputs)}](const BlockParams&) { return ports; };
}

std::vector<std::string> numberedPorts(const std::string& stem, int count, int first)
{
    std::vector<std::string> names;
    names.reserve(count);
    for (int i = 0; i < count; ++i)
        names.push_back(stem + std::to_string(first + i));
    return names;
}

std::vector<std::string> oneOrNumbered(const std::string& stem, int count)
{
    return count == 1 ? std::vector{stem} : numberedPorts(stem, count);
}

Value parseParamText(const ParamSpec* spec, const std::string& text)
{
    const ParamKind kind = spec == nullptr ? ParamKind::Number : spec->kind;
    if (kind == ParamKind::Text || kind == ParamKind::Choice || kind == ParamKind::Formula || kind == ParamKind::File)
        return text;
    const std::size_t first = text.find_first_not_of(' ');
    if (first != std::string::npos && (text[first] == '[' || text[first] == '{')) {
        Value json = parseJson(text);
        if (spec != nullptr && spec->name == "diagram")
            return Value::Inner(std::make_shared<Diagram>(diagramFrom(json)));
        return json;
    }
    if (text == "true" || text == "false")
        return text == "true";
    double number = 0;
    const char* end = text.data() + text.size();
    const auto read = std::from_chars(text.data(), end, number);
    return read.ec == std::errc() && read.ptr == end && std::isfinite(number) ? Value(number) : Value(text);
}

std::string paramText(const Value& value)
{
    return value.text() != nullptr ? *value.text() : value.isNull() ? "" : toJson(value);
}

void Registry::add(const std::string& family, std::vector<BlockType> types)
{
    for (BlockType& type : types) {
        type.family = family;
        m_index[type.name] = m_types.size();
        m_types.push_back(std::move(type));
    }
}

const BlockType* Registry::find(std::string_view name) const
{
    const auto found = m_index.find(name);
    return found == m_index.end() ? nullptr : &m_types[found->second];
}

const BlockType& Registry::typeOf(const Block& block) const
{
    if (const BlockType* type = find(block.type))
        return *type;
    std::vector<std::string> names;
    for (const BlockType& type : m_types)
        names.push_back(type.name);
    throw Error("unknown block type " + inQuotes(block.type) + suggestion(block.type, names));
}

} // namespace understudy
