#include "ui/document/levels.h"

#include "core/base/text.h"
#include "core/diagram/hierarchy.h"
#include "ui/document/edits.h"

#include <span>

namespace understudy {
namespace {

std::optional<double> numberIn(const Diagram& diagram, const Value& value)
{
    try {
        return ParameterScope(value.number() ? Fields() : diagram.parameters, {}).number(value);
    } catch (const Error&) {
        return std::nullopt; // The Subsystem block shows what is wrong.
    }
}

/// `seen` is `holder` as a LevelView.
void storeWithin(Diagram& holder, const Diagram& seen, std::span<const std::string> path, Diagram edited,
                 const Registry& registry)
{
    Block& block = *holder.find(path.front());
    const LevelView level = levelInside(seen, block, registry);
    const Diagram& old = *diagramIn(block);
    if (path.size() > 1) {
        Diagram inner = old;
        storeWithin(inner, level.diagram, path.subspan(1), std::move(edited), registry);
        edited = std::move(inner);
    } else {
        for (const Field& given : level.given) {
            const Value* now = edited.parameters.find(given.name);
            if (now && *now == *level.diagram.parameters.find(given.name))
                edited.parameters.set(given.name, *old.parameters.find(given.name));
            else
                block.params.erase(given.name);
        }
        edited.file.clear();
        edits::followPorts(holder, block.name, subsystemPorts(old), subsystemPorts(edited));
    }
    block.params.set("diagram", Value::Inner(std::make_shared<Diagram>(std::move(edited))));
}

} // namespace

LevelView levelInside(const Diagram& outer, const Block& subsystem, const Registry& registry)
{
    if (subsystem.type != "Subsystem")
        throw Error("it is no Subsystem");
    const BlockType& type = registry.typeOf(subsystem);
    LevelView level{.diagram = *innerDiagram({subsystem, type, ParameterScope({}, outer.file.parent_path())})};
    if (level.diagram.file.empty())
        level.diagram.file = outer.file;
    for (const Field& param : subsystem.params) {
        if (type.findParam(param.name) || !level.diagram.parameters.find(param.name))
            continue;
        level.given.set(param.name, param.value);
        if (const std::optional<double> number = numberIn(outer, param.value))
            level.diagram.parameters.set(param.name, *number);
    }
    return level;
}

LevelView levelAt(const Diagram& top, const LevelPath& path, const Registry& registry)
{
    if (path.empty())
        return {.diagram = top};
    if (path.size() > deepestSubsystem)
        throw Error("subsystems are nested more than " + std::to_string(deepestSubsystem) + " deep");
    LevelView level;
    for (auto name = path.begin(); name != path.end(); ++name) {
        const Diagram& outer = name == path.begin() ? top : level.diagram;
        const Block* block = outer.find(*name);
        if (!block)
            throw Error("there is no block " + inQuotes(*name));
        LevelPath linked =
            level.linked.empty() && !diagramIn(*block) ? LevelPath(path.begin(), name + 1) : level.linked;
        level = levelInside(outer, *block, registry);
        level.linked = std::move(linked);
    }
    return level;
}

void storeLevel(Diagram& top, const LevelPath& path, Diagram edited, const Registry& registry)
{
    if (path.empty())
        top = std::move(edited);
    else
        storeWithin(top, top, path, std::move(edited), registry);
}

LevelPath namesAlong(const Diagram& top, std::string_view path, const Registry& registry)
{
    LevelPath names;
    try {
        LevelView level;
        for (const Diagram* diagram = &top; !path.empty(); diagram = &level.diagram) {
            const auto [block, rest] = firstStep(*diagram, path);
            names.push_back(block->name);
            path = rest;
            if (!path.empty())
                level = levelInside(*diagram, *block, registry);
        }
    } catch (const Error&) {
        return names;
    }
    return names;
}

std::string pathText(const LevelPath& names)
{
    std::string text;
    for (const std::string& name : names)
        text.append(text.empty() ? "" : "/").append(name);
    return text;
}

const Diagram* diagramIn(const Block& block)
{
    const Value* inner = block.params.find("diagram");
    return inner && inner->diagram() ? inner->diagram()->get() : nullptr;
}

} // namespace understudy
