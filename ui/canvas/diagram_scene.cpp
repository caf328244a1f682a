#include "ui/canvas/diagram_scene.h"

#include "ui/document/document.h"

#include <algorithm>

namespace understudy {
namespace {

constexpr double portReach = 9;

template <typename Item>
std::vector<Item*> only(const QList<QGraphicsItem*>& items)
{
    std::vector<Item*> found;
    for (QGraphicsItem* item : items) {
        if (auto* wanted = qgraphicsitem_cast<Item*>(item))
            found.push_back(wanted);
    }
    return found;
}

} // namespace

DiagramScene::DiagramScene(Document& document, QObject* parent) : QGraphicsScene(parent), m_document(document)
{
    // Items move and are replaced too often for an index to pay.
    setItemIndexMethod(NoIndex);
    connect(&document, &Document::changed, this, &DiagramScene::followDocument);
    const auto startAgain = [this] {
        const QSignalBlocker quiet(this);
        m_blocks.clear();
        m_nets.clear();
        m_router = {};
        clear();
        followDocument();
    };
    connect(&document, &Document::replaced, this, startAgain);
    connect(&document, &Document::levelChanged, this, startAgain);
    followDocument();
}

BlockItem* DiagramScene::blockItem(const std::string& name) const
{
    const auto found = m_blocks.find(name);
    return found == m_blocks.end() ? nullptr : found->second.item;
}

BlockItem* DiagramScene::holderOf(const std::string& path) const
{
    return blockItem(m_document.holderOf(path));
}

std::optional<PortHandle> DiagramScene::findPort(const PortName& name, bool isOutput) const
{
    const BlockItem* item = blockItem(name.block);
    for (const PortHandle& port : item ? item->ports() : std::vector<PortHandle>()) {
        if (port.name == name && port.isOutput == isOutput)
            return port;
    }
    return {};
}

std::optional<PortHandle> DiagramScene::portAt(QPointF point) const
{
    std::optional<PortHandle> nearest;
    double least = portReach;
    for (const BlockItem* item : only<BlockItem>(items(point, Qt::IntersectsItemBoundingRect))) {
        for (const PortHandle& port : item->ports()) {
            if (const double distance = QLineF(point, port.at).length(); distance <= least) {
                least = distance;
                nearest = port;
            }
        }
    }
    return nearest;
}

BlockItem* DiagramScene::blockAt(QPointF point) const
{
    const auto found = only<BlockItem>(items(point));
    return found.empty() ? nullptr : found.front();
}

WireItem* DiagramScene::wireAt(QPointF point) const
{
    const auto found = only<WireItem>(items(point));
    return found.empty() ? nullptr : found.front();
}

edits::Names DiagramScene::selectedBlocks() const
{
    edits::Names names;
    for (const BlockItem* item : only<BlockItem>(selectedItems()))
        names.insert(item->block().name);
    return names;
}

std::vector<Wire> DiagramScene::selectedWires() const
{
    std::vector<Wire> wires;
    for (const WireItem* item : only<WireItem>(selectedItems()))
        wires.push_back(item->wire());
    return wires;
}

void DiagramScene::select(const edits::Names& blocks)
{
    QSignalBlocker quiet(this);
    clearSelection();
    for (const std::string& name : blocks) {
        if (BlockItem* item = blockItem(name))
            item->setSelected(true);
    }
    quiet.unblock();
    Q_EMIT selectionChanged();
}

void DiagramScene::markFault(const std::string& path, const QString& fault)
{
    if (BlockItem* old = holderOf(std::exchange(m_faulty, path)))
        old->setFault({});
    if (BlockItem* item = holderOf(path))
        item->setFault(fault);
}

void DiagramScene::followDocument()
{
    QSignalBlocker quiet(this);
    markFault({}, {});
    std::vector<QRect> disturbed;
    followBlocks(disturbed);
    followWires();
    reroute(std::move(disturbed));
    quiet.unblock();
    Q_EMIT selectionChanged();
}

void DiagramScene::followItems()
{
    reroute({});
}

void DiagramScene::followBlocks(std::vector<QRect>& disturbed)
{
    std::map<std::string, Placed> old = std::exchange(m_blocks, {});
    for (const Block& block : m_document.level().blocks) {
        if (m_blocks.contains(block.name))
            continue;
        auto kept = old.extract(block.name);
        Placed& placed = m_blocks[block.name] = kept ? kept.mapped() : Placed{};
        const BlockInfo& info = m_document.info(block.name);
        if (!placed.item || !placed.item->shows(block, info)) {
            const std::unique_ptr<BlockItem> replaced(std::exchange(placed.item, new BlockItem(block, info)));
            addItem(placed.item);
            placed.item->setSelected(replaced && replaced->isSelected());
            // Its ports may have moved even if its outline has not.
            moveObstacle(placed, {}, {}, disturbed);
        }
        const Position at = block.at.value_or(Position{});
        placed.item->setPos(snapped({at.x, at.y}));
    }
    for (auto& [name, placed] : old) {
        moveObstacle(placed, {}, {}, disturbed);
        delete placed.item;
    }
}

void DiagramScene::followWires()
{
    Nets wanted;
    std::map<std::string, std::set<std::pair<std::string, bool>>> wired;
    for (const Wire& wire : m_document.level().wires) {
        if (!blockItem(wire.from.block) || !blockItem(wire.to.block))
            continue;
        wanted[{wire.from.block, wire.from.port}].wires.push_back(wire);
        wired[wire.from.block].emplace(wire.from.port, true);
        wired[wire.to.block].emplace(wire.to.port, false);
    }
    for (auto& [name, placed] : m_blocks)
        placed.item->setWired(std::move(wired[name]));
    for (auto& [output, net] : m_nets) {
        const auto found = wanted.find(output);
        if (found != wanted.end() && found->second.wires == net.wires)
            found->second = std::move(net);
        else
            release(net);
    }
    m_nets = std::move(wanted);
}

void DiagramScene::moveObstacle(Placed& placed, QRect body, QRect caption, std::vector<QRect>& disturbed)
{
    if (body == placed.body)
        return;
    const auto mark = [&](int count) {
        if (placed.body.isNull())
            return;
        m_router.markBlock(placed.body, placed.caption, count);
        const int near = 3 * gridPitch;
        disturbed.push_back(placed.body.united(placed.caption).adjusted(-near, -near, near, near));
    };
    mark(-1);
    placed.body = body;
    placed.caption = caption;
    mark(1);
}

void DiagramScene::reroute(std::vector<QRect> disturbed)
{
    for (auto& [name, placed] : m_blocks) {
        const BlockFigure& figure = placed.item->figure();
        const QPoint at = placed.item->pos().toPoint();
        moveObstacle(placed, figure.body().translated(at), figure.caption().translated(at), disturbed);
    }
    std::vector<std::pair<int, Net*>> stale;
    for (auto& [output, net] : m_nets) {
        const QRect bounds = net.bounds;
        if (!net.items.empty() && std::ranges::none_of(disturbed, [&](QRect area) { return area.intersects(bounds); }))
            continue;
        release(net);
        net.output = findPort(net.wires.front().from, true)->at;
        net.inputs.clear();
        int awkwardness = 0;
        for (const Wire& wire : net.wires) {
            const QPoint way = net.inputs.emplace_back(findPort(wire.to, false)->at) - net.output;
            awkwardness += way.manhattanLength() + 4 * std::abs(way.y()) + (way.x() <= 0 ? 1000 : 0);
        }
        stale.emplace_back(awkwardness, &net);
    }
    // Short, straight wires go first, and feedback finds its way round them.
    std::ranges::stable_sort(stale, {}, &std::pair<int, Net*>::first);
    for (const auto& [awkwardness, net] : stale)
        route(*net);
}

void DiagramScene::release(Net& net)
{
    m_router.markRoutes(std::exchange(net.routes, {}), -1);
    qDeleteAll(std::exchange(net.items, {}));
}

void DiagramScene::route(Net& net)
{
    net.routes = m_router.route(net.output, net.inputs);
    m_router.markRoutes(net.routes, 1);
    net.bounds = {};
    for (std::size_t i = 0; i < net.wires.size(); ++i) {
        addItem(net.items.emplace_back(new WireItem(net.wires[i], net.routes[i])));
        net.bounds |= net.items.back()->boundingRect().toRect();
    }
}

} // namespace understudy
