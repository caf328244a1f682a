#include "core/diagram/repair.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/diagram/diagram_file.h"
#include "core/store/files.h"

#include <map>
#include <set>

namespace understudy {
namespace {

const Value* member(const Value* object, std::string_view key)
{
    return object != nullptr && object->fields() != nullptr ? object->fields()->find(key) : nullptr;
}

Value with(const Value& object, std::string_view key, Value value)
{
    Fields fields = *object.fields();
    fields.set(key, std::move(value));
    return fields;
}

/// Whatever is not shaped like a diagram is left for diagramFrom() to refuse.
Value withDistinctNames(const Value& diagram, const std::string& prefix, std::vector<std::string>& renamed)
{
    const Value* listed = member(&diagram, "blocks");
    if (listed == nullptr || listed->list() == nullptr)
        return diagram;
    Value::List blocks = *listed->list();
    std::set<std::string> taken;
    for (const Value& block : blocks) {
        if (const Value* name = member(&block, "name"); name != nullptr && name->text() != nullptr)
            taken.insert(*name->text());
    }
    std::map<std::string, int> lastNumber;
    for (Value& block : blocks) {
        const Value* given = member(&block, "name");
        if (given == nullptr || given->text() == nullptr)
            continue;
        const std::string old = *given->text();
        std::string name = old;
        if (int& number = lastNumber[old]; ++number > 1) {
            while (!taken.insert(name = old + "_" + std::to_string(number)).second)
                ++number;
            renamed.push_back(inQuotes(prefix + old) + " is now " + inQuotes(name));
            block = with(block, "name", name);
        }
        const Value* params = member(&block, "params");
        if (const Value* inner = member(params, "diagram"))
            block = with(block, "params",
                         with(*params, "diagram", withDistinctNames(*inner, prefix + name + "/", renamed)));
    }
    return with(diagram, "blocks", std::move(blocks));
}

} // namespace

Repairable readForRepair(const std::filesystem::path& file)
{
    const std::string text = readText(file, largestDiagramFile);
    try {
        std::vector<std::string> renamed;
        Repairable read{diagramFrom(withDistinctNames(parseJson(text), {}, renamed))};
        read.diagram.file = file;
        if (!renamed.empty())
            read.notice = "Blocks shared a name. The first keeps it and its wires; a later " + listed(renamed) + ".";
        return read;
    } catch (const Error& error) {
        throw error.within({file.string()});
    }
}

} // namespace understudy
