#include "ui/document/levels.h"

#include "core/base/text.h"
#include "core/diagram/hierarchy.h"
#include "ui/document/edits.h"

#include <algorithm>
#include <span>

namespace understudy {
namespace {

void visitWithin(const Diagram& diagram, const std::string& prefix, const std::filesystem::path& folder,
                 std::set<std::filesystem::path>& seen, const Registry& registry,
                 const std::function<void(const Visit&)>& visit)
{
    for (const Block& block : diagram.blocks) {
        Visit here{prefix, block};
        if (block.type == "Subsystem") {
            const ParameterScope scope({}, folder);
            const BlockParams params(block, registry.typeOf(block), scope);
            try {
                here.file = params.has("file") ? params.file("file") : "";
                here.inner = innerDiagram(params);
            } catch (const Error&) {
                here.inner = nullptr; // The block shows what is wrong.
            }
        }
        visit(here);
        std::error_code unreadable;
        if (here.inner && (here.file.empty() || seen.insert(weakly_canonical(here.file, unreadable)).second))
            visitWithin(*here.inner, prefix + block.name + '/', here.file.empty() ? folder : here.file.parent_path(),
                        seen, registry, visit);
    }
}

/// What a parameter is called after an edit that has at most renamed it. Empty if it was changed or removed.
std::string nameKeptBy(const std::string& name, const Fields& before, const Fields& after)
{
    const Value& value = *before.find(name);
    if (const Value* now = after.find(name))
        return *now == value ? name : "";
    const auto renamed = std::ranges::find_if(
        after, [&](const Field& other) { return other.value == value && !before.find(other.name); });
    return renamed == after.end() ? "" : renamed->name;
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
            const std::string name = nameKeptBy(given.name, level.diagram.parameters, edited.parameters);
            if (name != given.name)
                block.params.erase(given.name);
            if (name.empty())
                continue;
            edited.parameters.set(name, *old.parameters.find(given.name));
            block.params.set(name, given.value);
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
        for (const Diagram* diagram = &top; !path.empty() && names.size() <= deepestSubsystem;
             diagram = &level.diagram) {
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

std::optional<Located> locate(const Diagram& top, const std::string& path, const Registry& registry)
{
    LevelPath names = namesAlong(top, path, registry);
    if (names.empty() || pathText(names) != path)
        return std::nullopt;
    const std::string name = names.back();
    names.pop_back();
    const LevelView inside = names.empty() ? LevelView() : levelAt(top, names, registry);
    const Diagram& level = names.empty() ? top : inside.diagram;
    return Located{names, {.parameters = level.parameters, .blocks = {*level.find(name)}, .file = level.file}};
}

void visitBlocks(const Diagram& top, const Registry& registry, const std::function<void(const Visit&)>& visit)
{
    std::set<std::filesystem::path> seen;
    visitWithin(top, {}, top.file.parent_path(), seen, registry, visit);
}

std::optional<double> numberIn(const Diagram& diagram, const Value& value)
{
    try {
        return ParameterScope(value.number() ? Fields() : diagram.parameters, {}).number(value);
    } catch (const Error&) {
        return std::nullopt; // The Subsystem block shows what is wrong.
    }
}

bool givesPort(const Block& block)
{
    return block.type == "Inport" || block.type == "Outport" || block.type == "Enable" || block.type == "Trigger";
}

std::optional<std::string> tagOf(const Block& block, const Registry& registry)
{
    if (block.type != "Goto" && block.type != "From")
        return std::nullopt;
    const Value* given = block.params.find("tag");
    return paramText(given && !given->isNull() ? *given : registry.typeOf(block).findParam("tag")->defaultValue);
}

const Diagram* diagramIn(const Block& block)
{
    const Value* inner = block.params.find("diagram");
    return inner && inner->diagram() ? inner->diagram()->get() : nullptr;
}

} // namespace understudy
