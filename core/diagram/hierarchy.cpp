#include "core/diagram/hierarchy.h"

#include "core/base/text.h"
#include "core/diagram/diagram_file.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace understudy {
namespace {

namespace fs = std::filesystem;

/// A file is read once for all the instances that are open together.
std::shared_ptr<const Diagram> readShared(const fs::path& file)
{
    struct Entry {
        fs::file_time_type written;
        std::weak_ptr<const Diagram> diagram;
    };
    static std::mutex mutex;
    static std::map<std::string, Entry> entries;

    std::error_code ignored; // Reading it gives the better message.
    const fs::file_time_type written = fs::last_write_time(file, ignored);
    const std::scoped_lock lock(mutex);
    Entry& entry = entries[file.native()];
    std::shared_ptr<const Diagram> diagram = entry.diagram.lock();
    if (!diagram || entry.written != written) {
        diagram = std::make_shared<Diagram>(readDiagram(file));
        entry = {written, diagram};
    }
    return diagram;
}

std::string rebased(const std::string& written, const fs::path& from, const fs::path& to)
{
    if (written.empty() || written.starts_with('$') || fs::path(written).is_absolute())
        return written;
    std::error_code failed;
    const fs::path target = fs::absolute(resolvePath(written, from));
    const fs::path relative = fs::relative(target, fs::absolute(to / "."), failed);
    return (failed || relative.empty() ? target : relative).string();
}

Value rewritten(const Value& value, bool isPath, const PathRewrite& rewrite, const Registry& registry)
{
    if (isPath && value.text() != nullptr)
        return rewrite(*value.text());
    if (value.diagram() != nullptr) {
        auto inner = std::make_shared<Diagram>(**value.diagram());
        rewritePaths(*inner, rewrite, registry);
        return Value::Inner(inner);
    }
    if (value.list() != nullptr) {
        Value::List items;
        for (const Value& item : *value.list())
            items.push_back(rewritten(item, isPath, rewrite, registry));
        return items;
    }
    if (value.fields() != nullptr) {
        std::vector<Field> fields;
        for (const Field& field : *value.fields())
            fields.push_back({field.name, rewritten(field.value, field.name == "file", rewrite, registry)});
        return Fields(std::move(fields));
    }
    return value;
}

void editWithin(Diagram& diagram, std::string_view path, const fs::path& folder, const Registry& registry,
                const std::function<void(Block&, const fs::path&)>& change)
{
    const auto [found, rest] = firstStep(diagram, path);
    Block& block = *diagram.find(found->name);
    if (rest.empty()) {
        change(block, folder);
        return;
    }
    embedInner(block, folder, registry);
    auto inner = std::make_shared<Diagram>(**block.params.find("diagram")->diagram());
    editWithin(*inner, rest, folder, registry, change);
    block.params.set("diagram", Value::Inner(inner));
}

Diagram alone(Block block, const ParameterScope& scope, const Diagram& top, const Registry& registry)
{
    const Ports ports = portsOf({block, registry.typeOf(block), scope});
    while (std::ranges::count(ports.inputs, block.name) + std::ranges::count(ports.outputs, block.name) > 0)
        block.name += '_';
    block.surrogate.clear();

    Diagram diagram{.blocks = {block}, .file = top.file};
    rebasePaths(diagram, scope.folder(), top.file.parent_path(), registry);
    for (const auto& [name, value] : scope.values())
        diagram.parameters.set(name, frozen(value));
    const ParameterScope topScope(top.parameters, {});
    for (const Field& setting : top.simulation)
        diagram.simulation.set(setting.name, setting.name == "method" ? setting.value : topScope.number(setting.value));
    for (const std::string& port : ports.inputs) {
        diagram.blocks.push_back({port, "Inport"});
        diagram.wires.push_back({{port, "y"}, {block.name, port}});
    }
    for (const std::string& port : ports.outputs) {
        diagram.blocks.push_back({port, "Outport"});
        diagram.wires.push_back({{block.name, port}, {port, "u"}});
    }
    return diagram;
}

} // namespace

std::shared_ptr<const Diagram> innerDiagram(const BlockParams& subsystem)
{
    if (subsystem.has("file") == subsystem.has("diagram"))
        throw Error("a Subsystem takes either a file or a diagram");
    if (subsystem.has("file"))
        return readShared(subsystem.file("file"));
    if (const Value::Inner* diagram = subsystem.value("diagram").diagram())
        return *diagram;
    throw Error("diagram: expected an object, in { }");
}

std::pair<const Block*, std::string_view> firstStep(const Diagram& diagram, std::string_view path)
{
    if (const Block* block = diagram.find(path))
        return {block, {}};
    for (std::size_t slash = path.find('/'); slash < path.size() - 1; slash = path.find('/', slash + 1)) {
        if (const Block* block = diagram.find(path.substr(0, slash)); block != nullptr && block->type == "Subsystem")
            return {block, path.substr(slash + 1)};
    }
    std::vector<std::string> names;
    for (const Block& block : diagram.blocks)
        names.push_back(block.name);
    throw Error("there is no block " + inQuotes(path) + suggestion(path, names));
}

InnerDiagram openSubsystem(const BlockParams& subsystem)
{
    std::shared_ptr<const Diagram> diagram = innerDiagram(subsystem);
    ParameterScope::Values overrides;
    for (const Field& param : subsystem.block().params) {
        if (subsystem.type().findParam(param.name) != nullptr)
            continue;
        if (diagram->parameters.find(param.name) == nullptr) {
            std::vector<std::string> known;
            for (const Field& parameter : diagram->parameters)
                known.push_back(parameter.name);
            throw Error("its diagram has no parameter " + inQuotes(param.name) + suggestion(param.name, known));
        }
        overrides.emplace(param.name, subsystem.symbolic(param.name));
    }
    const fs::path folder = diagram->file.empty() ? subsystem.scope().folder() : diagram->file.parent_path();
    return {diagram, ParameterScope(diagram->parameters, folder, std::move(overrides))};
}

Ports subsystemPorts(const Diagram& inner)
{
    Ports ports;
    for (const char* type : {"Inport", "Enable", "Trigger"}) {
        for (const Block& block : inner.blocks) {
            if (block.type == type)
                ports.inputs.push_back(block.type == "Inport"   ? block.name
                                       : block.type == "Enable" ? "enable"
                                                                : "trigger");
        }
    }
    for (const Block& block : inner.blocks) {
        if (block.type == "Outport")
            ports.outputs.push_back(block.name);
    }
    return ports;
}

void rebasePaths(Diagram& diagram, const fs::path& from, const fs::path& to, const Registry& registry)
{
    if (from != to)
        rewritePaths(
            diagram, [&](const std::string& written) { return rebased(written, from, to); }, registry);
}

void rewritePaths(Diagram& diagram, const PathRewrite& rewrite, const Registry& registry)
{
    for (Block& block : diagram.blocks) {
        block.surrogate = rewrite(block.surrogate);
        const BlockType* type = registry.find(block.type);
        std::vector<Field> params;
        for (const Field& param : block.params) {
            const ParamSpec* spec = type == nullptr ? nullptr : type->findParam(param.name);
            const bool isPath = spec == nullptr ? param.name == "file" : spec->kind == ParamKind::File;
            params.push_back({param.name, rewritten(param.value, isPath, rewrite, registry)});
        }
        block.params = Fields(std::move(params));
    }
}

void embedInner(Block& subsystem, const fs::path& folder, const Registry& registry)
{
    const std::shared_ptr<const Diagram> shared = innerDiagram({subsystem, registry.typeOf(subsystem), {{}, folder}});
    if (shared->file.empty())
        return;
    auto inner = std::make_shared<Diagram>(*shared);
    rebasePaths(*inner, std::exchange(inner->file, {}).parent_path(), folder, registry);
    subsystem.params.erase("file");
    subsystem.params.set("diagram", Value::Inner(inner));
}

void editBlock(Diagram& diagram, std::string_view path, const Registry& registry,
               const std::function<void(Block&, const fs::path& folder)>& change)
{
    try {
        editWithin(diagram, path, diagram.file.parent_path(), registry, change);
    } catch (const Error& error) {
        throw error.within({diagram.file.string()});
    }
}

Diagram isolateBlock(const Diagram& diagram, std::string_view path, const Registry& registry)
{
    try {
        InnerDiagram level{{std::shared_ptr<void>(), &diagram}, {diagram.parameters, diagram.file.parent_path()}};
        for (std::string_view left = path;;) {
            const auto [block, rest] = firstStep(*level.diagram, left);
            if (rest.empty())
                return alone(*block, level.scope, diagram, registry);
            level = openSubsystem({*block, registry.typeOf(*block), level.scope});
            left = rest;
        }
    } catch (const Error& error) {
        throw error.within({diagram.file.string()});
    }
}

} // namespace understudy
