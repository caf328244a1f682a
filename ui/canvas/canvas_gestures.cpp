// What the mouse and the keys do on the canvas.

#include "ui/canvas/canvas.h"

#include "ui/document/document.h"

#include <QApplication>
#include <QMimeData>
#include <QMouseEvent>

#include <cmath>

namespace understudy {
namespace {

constexpr double leastDrag = 4;                  ///< In pixels.
constexpr double leastLooseWire = 6 * gridPitch; ///< A shorter wire to nowhere was a slip.

bool isLoose(const BlockItem& item)
{
    const Ports& ports = item.figure().ports();
    return !ports.inputs.empty() && !ports.outputs.empty() &&
           std::ranges::none_of(item.ports(), [&](const PortHandle& port) { return item.isWired(port); });
}

/// Shift adds to the selection, as Ctrl does in Qt.
void takeShiftForControl(QMouseEvent* event)
{
    if (event->modifiers() == Qt::ShiftModifier)
        event->setModifiers(Qt::ControlModifier);
}

} // namespace

QPoint directionOfKey(int key)
{
    static const QHash<int, QPoint> arrows{
        {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
    return arrows.value(key);
}

void Canvas::mousePressEvent(QMouseEvent* event)
{
    const QPointF point = mapToScene(event->pos());
    const bool left = event->button() == Qt::LeftButton;
    cancelGesture();
    m_pointer = event->pos();
    if (event->button() == Qt::MiddleButton || (left && event->modifiers() == Qt::AltModifier)) {
        m_panFrom = event->pos();
        viewport()->setCursor(Qt::ClosedHandCursor);
        return;
    }
    if (const auto port = m_scene->portAt(point); port && left) {
        m_wiring.begin(*port);
        return;
    }
    QGraphicsItem* item = m_scene->itemUnder(point);
    if (!left) {
        if (item && !item->isSelected())
            m_scene->selectOnly({item});
        return;
    }
    if (item)
        m_grab = Grab{.from = point, .modifiers = event->modifiers()};
    if (const auto* wire = qgraphicsitem_cast<WireItem*>(item)) {
        m_grab->wire = wire->wire();
        m_grab->corners = wire->route().corners;
    }
    takeShiftForControl(event);
    QGraphicsView::mousePressEvent(event);
}

void Canvas::mouseMoveEvent(QMouseEvent* event)
{
    m_pointer = event->pos();
    if (m_panFrom) {
        panBy(event->pos() - *std::exchange(m_panFrom, event->pos()));
        return;
    }
    if (event->buttons() == Qt::NoButton) {
        hover(mapToScene(event->pos()));
        return;
    }
    if (!m_grab && !m_wiring.isActive()) {
        QGraphicsView::mouseMoveEvent(event);
        return;
    }
    // Dragging past the edge scrolls.
    const QPoint inside(std::clamp(event->pos().x(), 0, viewport()->width()),
                        std::clamp(event->pos().y(), 0, viewport()->height()));
    panBy((inside - event->pos()) / 4);
    const QPointF point = mapToScene(event->pos());
    if (!m_grab)
        m_wiring.moveTo(point);
    else if (!m_grab->dragged && QLineF(point, m_grab->from).length() * transform().m11() < leastDrag)
        return;
    else if (m_grab->wire)
        dragWire(point);
    else
        dragSelection(point);
    viewport()->update();
}

void Canvas::hover(QPointF point)
{
    // The keyboard is drawing it.
    if (m_wiring.isActive())
        return;
    const bool wasOverPort = m_wiring.isOverPort();
    m_wiring.moveTo(point);
    Qt::CursorShape cursor = m_wiring.isOverPort() ? Qt::CrossCursor : Qt::ArrowCursor;
    if (const auto* wire = qgraphicsitem_cast<WireItem*>(m_scene->itemUnder(point)); wire && !m_wiring.isOverPort()) {
        const QList<QPoint>& corners = wire->route().corners;
        const qsizetype segment = segmentNear(corners, point);
        cursor = corners[segment].y() == corners[segment + 1].y() ? Qt::SplitVCursor : Qt::SplitHCursor;
    }
    viewport()->setCursor(cursor);
    if (m_wiring.isOverPort() || wasOverPort)
        viewport()->update();
}

void Canvas::dragSelection(QPointF point)
{
    if (!std::exchange(m_grab->dragged, true)) {
        QGraphicsItem* held = m_scene->itemUnder(m_grab->from);
        held->setSelected(true);
        const auto* block = qgraphicsitem_cast<BlockItem*>(held);
        if (block && m_scene->selectedItems().size() == 1 && isLoose(*block))
            m_grab->loose = block->block().name;
    }
    m_grab->offset = snapped(point - m_grab->from);
    m_scene->previewMove(m_grab->offset, !m_grab->loose.empty());
    if (const BlockItem* loose = m_scene->blockItem(m_grab->loose))
        aimAtWire(loose->pos());
}

void Canvas::dragWire(QPointF point)
{
    Grab& grab = *m_grab;
    grab.dragged = true;
    const Wire& held = *grab.wire;
    const qsizetype segment = segmentNear(grab.corners, grab.from);
    // With Ctrl, or once it reaches an open input, the drag is a branch.
    const std::optional<PortHandle> port = m_scene->portAt(point);
    const bool reached = port && !port->isOutput && !m_scene->blockItem(port->name.block)->isWired(*port);
    if (reached || grab.modifiers == Qt::ControlModifier) {
        if (m_scene->isAhead())
            m_scene->followDocument();
        m_wiring.begin({held.from, true, snapped(grab.from)});
        m_wiring.moveTo(point);
        return;
    }
    m_wiring.cancel();

    const QList<QPoint> way = grab.corners.first(segment + 1);
    const QPoint heading = stepTowards(way.back(), grab.corners[segment + 1]);
    const QPoint target = way.back() + snapped(point - grab.from);
    grab.bent.clear();
    for (Wire wire : m_document.level().wires) {
        if (wire.from != held.from)
            continue;
        QList<QPoint> corners = grab.corners;
        if (wire.to != held.to) {
            // Other hand-made wires along the same stretch move with it. The rest find their own way.
            if (wire.bends.empty() || !m_scene->blockItem(wire.to.block))
                continue;
            corners = simplified(fittedToPorts(m_scene->findPort(wire.from, true)->terminal(), pointsOf(wire.bends),
                                               m_scene->findPort(wire.to, false)->terminal()));
            if (corners.size() < segment + 2 || corners.first(segment + 1) != way ||
                stepTowards(way.back(), corners[segment + 1]) != heading)
                continue;
        }
        // Back where it began, it is as it was.
        if (QPoint::dotProduct(target - way.back(), heading.transposed()) != 0) {
            wire.bends.clear();
            for (const QPoint bend : bendsAfterDrag(corners, segment, target))
                wire.bends.push_back(positionOf(bend));
        }
        grab.bent.push_back(std::move(wire));
    }
    m_scene->previewBends(grab.bent);
}

void Canvas::aimAtWire(std::optional<QPointF> point)
{
    const WireItem* wire = point ? m_scene->wireNear(*point) : nullptr;
    m_aimedWire = wire ? wire->route().corners : QList<QPoint>();
    viewport()->update();
}

void Canvas::mouseReleaseEvent(QMouseEvent* event)
{
    m_panFrom.reset();
    viewport()->unsetCursor();
    takeShiftForControl(event);
    QGraphicsView::mouseReleaseEvent(event);
    const QPointF point = mapToScene(event->pos());
    const std::optional<Grab> grab = std::exchange(m_grab, std::nullopt);
    const std::optional<PortHandle> start = m_wiring.start();
    if (const auto wire = m_wiring.finish()) {
        m_document.edit(tr("Wire"), [&](Diagram& diagram) { edits::connect(diagram, *wire); });
    } else if (start && !m_scene->itemUnder(point) && QLineF(point, start->at).length() > leastLooseWire) {
        m_wantedAt = point + (start->isOutput ? 3 : -3) * gridPitch * start->heading;
        m_wantedFor = start;
        Q_EMIT blockWanted(mapFromScene(*m_wantedAt), {});
    } else if (grab && !start) {
        finishGrab(*grab);
    }
    if (m_scene->isAhead())
        m_scene->followDocument();
    aimAtWire({});
}

bool Canvas::cancelGesture()
{
    const bool any = m_grab || m_wiring.isActive() || m_wantedAt;
    m_grab.reset();
    m_wiring.cancel();
    m_hint.clear();
    forgetWantedBlock();
    aimAtWire({});
    if (m_scene->isAhead())
        m_scene->followDocument();
    return any;
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event)
{
    const QPointF point = mapToScene(event->pos());
    if (event->button() != Qt::LeftButton || m_scene->portAt(point)) {
        mousePressEvent(event);
        return;
    }
    m_pointer = event->pos();
    QGraphicsItem* item = m_scene->itemUnder(point);
    if (!item) {
        wantBlock();
        return;
    }
    m_scene->selectOnly({item});
    if (const auto* block = qgraphicsitem_cast<BlockItem*>(item); block && QRectF(block->body()).contains(point))
        Q_EMIT blockActivated(std::string(block->block().name));
    else
        Q_EMIT textWanted();
}

void Canvas::leaveEvent(QEvent* /*event*/)
{
    // What the context menu adds goes where it was opened.
    if (!QApplication::activePopupWidget())
        m_pointer.reset();
}

void Canvas::wheelEvent(QWheelEvent* event)
{
    // Two fingers on a touchpad pan, and a wheel zooms.
    const bool touchpad = event->device()->type() == QInputDevice::DeviceType::TouchPad;
    if (touchpad && event->modifiers() == Qt::NoModifier)
        panBy(event->angleDelta() / 2);
    else
        zoomAbout(event->position().toPoint(), std::pow(1.0015, event->angleDelta().y()));
}

void Canvas::keyPressEvent(QKeyEvent* event)
{
    const bool plain = (event->modifiers() & ~(Qt::ShiftModifier | Qt::KeypadModifier)) == 0;
    const bool idle = plain && !m_grab && !m_wiring.isActive();
    const QPoint step = directionOfKey(event->key()) * gridPitch;
    const edits::Names blocks = m_scene->selectedBlocks();
    const bool anyNote = !m_scene->selectedNotes().empty();
    if (event->key() == Qt::Key_Escape) {
        event->setAccepted(cancelGesture());
        // Inside a subsystem, it is the way out.
        if (!event->isAccepted() && m_document.path().empty())
            m_scene->clearSelection();
    } else if (idle && !step.isNull()) {
        if (blocks.empty() && !anyNote)
            panBy(-4 * step);
        else
            moveSelection(event->modifiers().testFlag(Qt::ShiftModifier) ? 5 * step : step);
    } else if (idle && (event->key() == Qt::Key_Return || event->key() == Qt::Key_Enter)) {
        if (blocks.size() == 1)
            Q_EMIT blockActivated(*blocks.begin());
        else if (m_scene->selectedItems().size() == 1)
            Q_EMIT textWanted();
    } else if (idle && !event->text().isEmpty() && event->text().front().isLetter()) {
        wantBlock(event->text());
    } else {
        event->ignore();
    }
}

void Canvas::dragEnterEvent(QDragEnterEvent* event)
{
    dragMoveEvent(event);
}

void Canvas::dragMoveEvent(QDragMoveEvent* event)
{
    event->setAccepted(event->mimeData()->hasFormat(blockTypeMime));
    if (event->isAccepted())
        aimAtWire(mapToScene(event->position().toPoint()));
}

void Canvas::dragLeaveEvent(QDragLeaveEvent* event)
{
    aimAtWire({});
    event->accept();
}

void Canvas::dropEvent(QDropEvent* event)
{
    cancelGesture();
    dropBlock(event->mimeData()->data(blockTypeMime).toStdString(), mapToScene(event->position().toPoint()));
    event->acceptProposedAction();
}

} // namespace understudy
