#include "ui/canvas/keyboard_tool.h"

#include "ui/canvas/canvas.h"
#include "ui/common/text.h"
#include "ui/document/document.h"

#include <QKeyEvent>

namespace understudy {
namespace {

/// The nearest of the places that lie in a direction, where straight ahead counts as nearer. With no direction, the
/// nearest of all.
std::optional<std::size_t> nearestTowards(const QList<QPoint>& places, QPoint from, QPoint direction)
{
    std::optional<std::size_t> nearest;
    int least = std::numeric_limits<int>::max();
    for (qsizetype i = 0; i < places.size(); ++i) {
        const int ahead = QPoint::dotProduct(places[i] - from, direction);
        const int distance = ahead + 3 * ((places[i] - from).manhattanLength() - ahead);
        if ((ahead > 0 || direction.isNull()) && distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

QString portText(const PortHandle& port)
{
    return toQt(port.name.block + "." + port.name.port);
}

} // namespace

KeyboardTool::KeyboardTool(Canvas& canvas) : QObject(&canvas), m_canvas(canvas)
{
    canvas.installEventFilter(this);
    canvas.viewport()->installEventFilter(this);
}

bool KeyboardTool::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::MouseButtonPress)
        m_ports.clear();
    if (event->type() == QEvent::FocusOut && isPicking())
        pick(Qt::Key_Escape);
    if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
        return QObject::eventFilter(watched, event);
    const auto* press = static_cast<QKeyEvent*>(event);
    const QPoint direction = directionOfKey(press->key());
    static const QList<int> pickingKeys{Qt::Key_Tab, Qt::Key_Backtab, Qt::Key_Return, Qt::Key_Enter, Qt::Key_Escape};
    const bool picks = isPicking() && (!direction.isNull() || pickingKeys.contains(press->key()));
    if (!picks && (direction.isNull() || !press->modifiers().testFlag(Qt::ControlModifier)))
        return false;
    event->accept();
    if (event->type() == QEvent::ShortcutOverride)
        return true;
    if (picks)
        pick(press->key());
    else
        selectTowards(direction, press->modifiers().testFlag(Qt::ShiftModifier));
    return true;
}

void KeyboardTool::selectTowards(QPoint direction, bool adding)
{
    DiagramScene& scene = m_canvas.diagramScene();
    std::vector<QGraphicsItem*> items;
    for (BlockItem* item : scene.blockItems())
        items.push_back(item);
    for (NoteItem* item : scene.noteItems())
        items.push_back(item);
    QList<QPoint> places;
    const QGraphicsItem* current = nullptr;
    for (const QGraphicsItem* item : items) {
        places.append(item->pos().toPoint());
        if (item->isSelected() && (!current || item == scene.blockItem(m_block)))
            current = item;
    }
    // With nothing selected, it begins where it was, or in the middle of the view.
    const QGraphicsItem* origin = current ? current : scene.blockItem(m_block);
    const QPointF from = origin ? origin->pos() : m_canvas.mapToScene(m_canvas.viewport()->rect().center());
    const auto next = nearestTowards(places, from.toPoint(), current ? direction : QPoint());
    if (!next)
        return;
    QGraphicsItem* item = items[*next];
    if (adding)
        item->setSelected(true);
    else
        scene.selectOnly({item});
    const auto* block = qgraphicsitem_cast<BlockItem*>(item);
    m_block = block ? block->block().name : std::string();
    m_canvas.forgetPointer();
    m_canvas.bringIntoView(item->sceneBoundingRect());
    m_canvas.setHint(
        tr("Ctrl+arrows select  ·  Enter opens  ·  F2 renames  ·  Ctrl+Enter wires  ·  Type to add a block"));
}

void KeyboardTool::selectNextWire()
{
    DiagramScene& scene = m_canvas.diagramScene();
    if (const edits::Names selected = scene.selectedBlocks(); selected.size() == 1)
        m_block = *selected.begin();
    std::vector<WireItem*> wires = scene.wires().items();
    if (scene.blockItem(m_block)) {
        std::erase_if(wires, [&](const WireItem* item) {
            return item->wire().from.block != m_block && item->wire().to.block != m_block;
        });
    }
    if (wires.empty())
        return;
    const auto current = std::ranges::find_if(wires, &WireItem::isSelected);
    WireItem* next = current == wires.end() || current + 1 == wires.end() ? wires.front() : *(current + 1);
    scene.selectOnly({next});
    m_canvas.setFocus();
    m_canvas.setHint(tr("Ctrl+J selects the next wire  ·  F2 names its signal  ·  Delete removes it"));
}

bool KeyboardTool::isPicking() const
{
    return !m_ports.empty() && m_canvas.wiring().isActive();
}

void KeyboardTool::beginWire()
{
    m_canvas.setFocus();
    m_canvas.forgetPointer();
    const DiagramScene& scene = m_canvas.diagramScene();
    const edits::Names selected = scene.selectedBlocks();
    const BlockItem* block = selected.size() == 1 ? scene.blockItem(*selected.begin()) : nullptr;
    const std::size_t outputs = block ? block->figure().ports().outputs.size() : 0;
    m_output.reset();
    if (outputs == 1) {
        m_output = block->ports().back();
        offer(false, m_output->at);
    } else if (outputs > 1) {
        offer(true, block->pos().toPoint() + block->figure().output(0));
    } else {
        offer(true, (block ? block->pos() : m_canvas.mapToScene(m_canvas.viewport()->rect().center())).toPoint());
    }
}

void KeyboardTool::offer(bool outputs, QPoint near)
{
    const DiagramScene& scene = m_canvas.diagramScene();
    m_ports.clear();
    for (const BlockItem* item : scene.blockItems()) {
        std::ranges::copy_if(item->ports(), std::back_inserter(m_ports),
                             [&](const PortHandle& port) { return port.isOutput == outputs; });
    }
    // Open inputs of other blocks come first.
    std::ranges::stable_sort(m_ports, {}, [&](const PortHandle& port) {
        return std::tuple(!outputs && scene.blockItem(port.name.block)->isWired(port),
                          !outputs && port.name.block == m_output->name.block, (port.at - near).manhattanLength());
    });
    m_chosen = 0;
    if (!m_ports.empty()) {
        showChoice();
        return;
    }
    m_canvas.wiring().cancel();
    m_canvas.setHint(outputs ? tr("There is no output to wire from.") : tr("There is no input to wire to."));
}

void KeyboardTool::showChoice()
{
    const PortHandle& port = m_ports[m_chosen];
    m_canvas.wiring().begin(m_output.value_or(port));
    if (m_output)
        m_canvas.wiring().aimAt(port);
    m_canvas.bringIntoView(m_canvas.diagramScene().blockItem(port.name.block)->body());
    m_canvas.setHint(m_output ? tr("Wire %1 to %2  ·  Arrows or Tab choose the input  ·  Enter wires  ·  Esc cancels")
                                    .arg(portText(*m_output), portText(port))
                              : tr("Wire from %1  ·  Arrows or Tab choose the output  ·  Enter goes on  ·  Esc cancels")
                                    .arg(portText(port)));
}

void KeyboardTool::pick(int key)
{
    const PortHandle port = m_ports[m_chosen];
    const bool chooses = key == Qt::Key_Return || key == Qt::Key_Enter;
    if (chooses && !m_output) {
        m_output = port;
        offer(false, port.at);
    } else if (chooses || key == Qt::Key_Escape) {
        m_ports.clear();
        const std::optional<Wire> wire = m_canvas.wiring().finish();
        m_canvas.setHint({});
        if (!chooses)
            return;
        m_canvas.document().edit(tr("Wire"), [&](Diagram& diagram) { edits::connect(diagram, *wire); });
        m_block = port.name.block;
        m_canvas.diagramScene().select({m_block});
    } else if (key == Qt::Key_Tab || key == Qt::Key_Backtab) {
        m_chosen = (m_chosen + (key == Qt::Key_Tab ? 1 : m_ports.size() - 1)) % m_ports.size();
        showChoice();
    } else {
        QList<QPoint> places;
        for (const PortHandle& other : m_ports)
            places.append(other.at);
        m_chosen = nearestTowards(places, port.at, directionOfKey(key)).value_or(m_chosen);
        showChoice();
    }
}

} // namespace understudy
