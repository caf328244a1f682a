#include "ui/canvas/finder.h"

#include "core/diagram/hierarchy.h"
#include "ui/common/text.h"

#include <QObject>

#include <set>

namespace understudy {
namespace {

/// Subsystems that use each other many times over are opened no further than this.
constexpr std::size_t mostFindables = 200'000;

class Collector {
public:
    explicit Collector(const Registry& registry) : m_registry(registry) {}

    void add(const Diagram& diagram)
    {
        for (const Block& block : diagram.blocks) {
            Findable item{.level = m_level, .block = block.name, .name = toQt(block.name), .kind = toQt(block.type)};
            for (const Field& param : block.params) {
                if (!param.value.diagram())
                    item.values.append(toQt(param.name + " = " + paramText(param.value)));
            }
            items.push_back(std::move(item));
        }
        std::set<std::pair<std::string, std::string>> named;
        for (const Wire& wire : diagram.wires) {
            if (!wire.name.empty() && named.emplace(wire.from.block, wire.from.port).second)
                items.push_back({m_level, wire.from.block, wire.from.port, 0, toQt(wire.name), QObject::tr("signal")});
        }
        for (std::size_t i = 0; i < diagram.notes.size(); ++i)
            items.push_back({m_level, {}, {}, i, toQt(diagram.notes[i].text).simplified(), QObject::tr("note")});
        m_files.push_back(diagram.file.lexically_normal());
        for (const Block& block : diagram.blocks) {
            if (block.type == "Subsystem" && m_level.size() < deepestSubsystem && items.size() < mostFindables)
                addInside(diagram, block);
        }
        m_files.pop_back();
    }

    std::vector<Findable> items;

private:
    void addInside(const Diagram& outer, const Block& subsystem)
    {
        LevelView inner;
        try {
            inner = levelInside(outer, subsystem, m_registry);
        } catch (const Error&) {
            return; // The block shows what is wrong.
        }
        if (!diagramIn(subsystem) && std::ranges::count(m_files, inner.diagram.file.lexically_normal()) > 0)
            return;
        m_level.push_back(subsystem.name);
        add(inner.diagram);
        m_level.pop_back();
    }

    const Registry& m_registry;
    LevelPath m_level;
    std::vector<std::filesystem::path> m_files; ///< Of the levels on the way here.
};

/// A long value, from shortly before the match.
QString excerpt(const QString& value, const QString& query)
{
    constexpr qsizetype lead = 12;
    const qsizetype at = value.indexOf(query, 0, Qt::CaseInsensitive);
    return (at > 2 * lead ? "…" + value.mid(at - lead, 200) : value.left(200)).simplified();
}

} // namespace

std::vector<Findable> findablesIn(const Diagram& diagram, const Registry& registry)
{
    Collector collector(registry);
    collector.add(diagram);
    return std::move(collector.items);
}

std::vector<Found> findIn(const std::vector<Findable>& items, const QString& query)
{
    if (query.isEmpty())
        return {};
    const auto matches = [&](const QString& text) { return text.contains(query, Qt::CaseInsensitive); };
    std::array<std::vector<Found>, 4> ranks;
    for (const Findable& item : items) {
        if (matches(item.name))
            ranks.at(item.name.size() == query.size() ? 0 : 1).push_back({&item, item.kind});
        else if (!item.block.empty() && item.port.empty() && matches(item.kind))
            ranks[2].push_back({&item, item.kind});
        else if (const auto value = std::ranges::find_if(item.values, matches); value != item.values.end())
            ranks[3].push_back({&item, excerpt(*value, query)});
    }
    std::vector<Found> found;
    for (const std::vector<Found>& rank : ranks)
        found.insert(found.end(), rank.begin(), rank.end());
    return found;
}

} // namespace understudy
