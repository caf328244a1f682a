#include "blocks/reference.h"

#include "core/diagram/block_params.h"

#include <algorithm>

namespace understudy {
namespace {

constexpr std::string_view introduction = R"(# Blocks

`understudy blocks > docs/blocks.md` writes this page from the blocks' declarations.

A wire may carry several channels. Unless its entry says otherwise, a block works on each channel apart, and a
parameter that is a number may be a list with an entry for each. Sampled blocks tick at `start + k·period`.
Ports are listed for the default parameters.

)";

/// Keeps the signs of mathematics from being read as markup.
std::string escaped(const std::string& text)
{
    std::string result;
    for (const char c : text)
        result.append(c == '|' || c == '*' ? "\\" : "").push_back(c);
    return result;
}

std::string codeList(const std::vector<std::string>& names)
{
    std::string text;
    for (const std::string& name : names)
        text += (text.empty() ? "`" : ", `") + name + "`";
    return text;
}

std::string portsLine(const BlockType& type)
{
    Block block{.type = type.name};
    for (const ParamSpec& spec : type.params)
        block.params.set(spec.name, spec.example);
    try {
        const Ports ports = portsOf({block, type, {{}, {}}});
        return (ports.inputs.empty() ? "" : " In: " + codeList(ports.inputs) + ".") +
               (ports.outputs.empty() ? "" : " Out: " + codeList(ports.outputs) + ".") +
               (type.channels == Channels::Single && !ports.inputs.empty() ? " One channel at each port." : "");
    } catch (const Error&) {
        return {}; // They come from a file.
    }
}

} // namespace

std::string blockEntry(const BlockType& type)
{
    std::string text = "\n### " + type.name + "\n\n" + escaped(type.summary) + portsLine(type) + "\n";
    if (!type.params.empty())
        text += "\n| Parameter | Default | Meaning |\n|---|---|---|\n";
    for (const ParamSpec& spec : type.params) {
        text += "| `" + spec.name + "` | " +
                (spec.defaultValue.isNull() ? "" : codeList({paramText(spec.defaultValue)})) + " | " +
                escaped(spec.help) + (spec.unit.empty() ? "" : " (" + spec.unit + ")") +
                (spec.choices.empty() ? "" : ": " + codeList(spec.choices)) + " |\n";
    }
    return text;
}

std::string blockReference(const Registry& registry)
{
    std::string contents = "| Family | Blocks |\n|---|---";
    std::string entries;
    std::string family;
    for (const BlockType& type : registry.types()) {
        const bool opensFamily = type.family != family;
        family = type.family;
        std::string anchor = type.name;
        std::ranges::transform(anchor, anchor.begin(), [](unsigned char c) { return std::tolower(c); });
        contents.append(opensFamily ? " |\n| " + family + " | " : ", ").append("[" + type.name + "](#" + anchor + ")");
        entries.append(opensFamily ? "\n## " + family + "\n" : "").append(blockEntry(type));
    }
    return std::string(introduction) + contents + " |\n" + entries;
}

} // namespace understudy
