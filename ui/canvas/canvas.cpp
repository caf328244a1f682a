#include "ui/canvas/canvas.h"

#include "ui/common/theme.h"
#include "ui/document/document.h"

#include <QMimeData>
#include <QMouseEvent>
#include <QScrollBar>

#include <cmath>

namespace understudy {
namespace {

constexpr double leastZoom = 0.03;
constexpr double mostZoom = 4;
constexpr double mostFittedZoom = 1.25;
constexpr double halfExtent = 2e7;

} // namespace

Canvas::Canvas(Document& document, QWidget* parent)
    : QGraphicsView(parent), m_document(document), m_scene(new DiagramScene(document, this)), m_wiring(*m_scene)
{
    setScene(m_scene);
    setSceneRect(-halfExtent, -halfExtent, 2 * halfExtent, 2 * halfExtent);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setRenderHint(QPainter::Antialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setTransformationAnchor(NoAnchor);
    setDragMode(RubberBandDrag);
    setAcceptDrops(true);
    setMouseTracking(true);
    setAccessibleName(tr("Diagram"));
    centerOn(0, 0);
    connect(&document, &Document::changed, this, [this] {
        m_wiring.cancel();
        m_branchFrom.reset();
        m_fitting = false;
    });
    connect(&document, &Document::replaced, this, &Canvas::zoomToFit);
}

void Canvas::reveal(const std::string& path)
{
    setFocus();
    m_document.openLevelOf(path);
    if (const BlockItem* item = m_scene->holderOf(path)) {
        m_scene->select({item->block().name});
        ensureVisible(item, 20, 20);
    }
}

void Canvas::zoomBy(double factor)
{
    zoomAbout(viewport()->rect().center(), factor);
}

void Canvas::zoomAbout(QPoint pixel, double factor)
{
    const QPointF anchor = mapToScene(pixel);
    const double zoom = std::clamp(transform().m11() * factor, leastZoom, mostZoom);
    setTransform(QTransform::fromScale(zoom, zoom));
    panBy(pixel - mapFromScene(anchor));
}

void Canvas::zoomToFit()
{
    const QRectF all = m_scene->itemsBoundingRect().adjusted(-24, -16, 24, 24);
    const double fit = std::min(viewport()->width() / all.width(), viewport()->height() / all.height());
    const double zoom = m_document.level().blocks.empty() ? 1 : std::clamp(fit, leastZoom, mostFittedZoom);
    setTransform(QTransform::fromScale(zoom, zoom));
    centerOn(all.center());
    m_fitting = true;
}

void Canvas::keepInView()
{
    const QRect all = mapFromScene(m_scene->itemsBoundingRect()).boundingRect();
    if (!viewport()->rect().contains(all))
        zoomToFit();
}

void Canvas::panBy(QPoint pixels)
{
    horizontalScrollBar()->setValue(horizontalScrollBar()->value() - pixels.x());
    verticalScrollBar()->setValue(verticalScrollBar()->value() - pixels.y());
    m_fitting = false;
}

QPointF Canvas::scenePoint(const QSinglePointEvent* event) const
{
    return mapToScene(event->position().toPoint());
}

void Canvas::mousePressEvent(QMouseEvent* event)
{
    const QPointF point = scenePoint(event);
    const bool left = event->button() == Qt::LeftButton;
    m_wantedAt.reset();
    if (event->button() == Qt::MiddleButton || (left && event->modifiers() == Qt::AltModifier)) {
        m_panFrom = event->pos();
        viewport()->setCursor(Qt::ClosedHandCursor);
    } else if (!left) {
        if (const BlockItem* item = m_scene->blockAt(point); item && !item->isSelected())
            m_scene->select({item->block().name});
    } else if (const auto port = m_scene->portAt(point)) {
        m_wiring.begin(*port);
    } else {
        if (const WireItem* wire = m_scene->wireAt(point); wire && !m_scene->blockAt(point))
            m_branchFrom = PortHandle{wire->wire().from, true, snapped(point)};
        // Shift adds to the selection, as Ctrl does in Qt.
        if (event->modifiers() == Qt::ShiftModifier)
            event->setModifiers(Qt::ControlModifier);
        QGraphicsView::mousePressEvent(event);
    }
}

void Canvas::mouseMoveEvent(QMouseEvent* event)
{
    if (m_panFrom) {
        panBy(event->pos() - *std::exchange(m_panFrom, event->pos()));
        return;
    }
    const QPointF point = scenePoint(event);
    if (m_branchFrom && QLineF(point, m_branchFrom->at).length() > 1.5 * gridPitch)
        m_wiring.begin(*std::exchange(m_branchFrom, std::nullopt));
    if (m_wiring.isActive() || event->buttons() == Qt::NoButton) {
        const bool wasOverPort = m_wiring.isOverPort();
        m_wiring.moveTo(point);
        viewport()->setCursor(m_wiring.isActive() || m_wiring.isOverPort() ? Qt::CrossCursor : Qt::ArrowCursor);
        if (m_wiring.isActive() || m_wiring.isOverPort() || wasOverPort)
            viewport()->update();
    } else if (!m_branchFrom) {
        QGraphicsView::mouseMoveEvent(event);
        if (m_scene->mouseGrabberItem()) {
            m_scene->followItems();
            m_fitting = false;
        }
    }
}

void Canvas::mouseReleaseEvent(QMouseEvent* event)
{
    m_panFrom.reset();
    m_branchFrom.reset();
    viewport()->unsetCursor();
    if (event->modifiers() == Qt::ShiftModifier)
        event->setModifiers(Qt::ControlModifier);
    QGraphicsView::mouseReleaseEvent(event);
    if (const auto wire = m_wiring.finish())
        m_document.edit(tr("Wire"), [&](Diagram& diagram) { edits::connect(diagram, *wire); });
    else
        commitMoves();
    viewport()->update();
}

void Canvas::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton || m_scene->portAt(scenePoint(event))) {
        mousePressEvent(event);
    } else if (const BlockItem* item = m_scene->blockAt(scenePoint(event))) {
        const std::string name = item->block().name;
        m_scene->select({name});
        Q_EMIT blockActivated(name);
    } else {
        m_wantedAt = scenePoint(event);
        viewport()->update();
        Q_EMIT blockWanted();
    }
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
    static const QHash<int, QPoint> arrows{
        {Qt::Key_Left, {-1, 0}}, {Qt::Key_Right, {1, 0}}, {Qt::Key_Up, {0, -1}}, {Qt::Key_Down, {0, 1}}};
    if (event->key() == Qt::Key_Escape) {
        m_wiring.cancel();
        m_wantedAt.reset();
        m_scene->clearSelection();
        viewport()->update();
    } else if (arrows.contains(event->key())) {
        const QPoint step = arrows[event->key()] * gridPitch;
        const edits::Names selected = m_scene->selectedBlocks();
        for (const std::string& name : selected)
            m_scene->blockItem(name)->moveBy(step.x(), step.y());
        commitMoves();
        panBy(selected.empty() ? -4 * step : QPoint());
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
}

void Canvas::dragLeaveEvent(QDragLeaveEvent* event)
{
    event->accept();
}

void Canvas::dropEvent(QDropEvent* event)
{
    dropBlock(event->mimeData()->data(blockTypeMime).toStdString(), mapToScene(event->position().toPoint()));
    event->acceptProposedAction();
}

void Canvas::resizeEvent(QResizeEvent* event)
{
    QGraphicsView::resizeEvent(event);
    if (m_fitting)
        zoomToFit();
}

void Canvas::drawBackground(QPainter* painter, const QRectF& rect)
{
    painter->fillRect(rect, theme().canvas);
    double pitch = 2 * gridPitch;
    while (pitch * transform().m11() < 14)
        pitch *= 2;
    const QPointF first(std::floor(rect.left() / pitch) * pitch, std::floor(rect.top() / pitch) * pitch);
    QList<QPoint> dots;
    for (int column = 0; column <= rect.width() / pitch + 1; ++column) {
        for (int row = 0; row <= rect.height() / pitch + 1; ++row)
            dots.append(painter->worldTransform().map(first + QPointF(column, row) * pitch).toPoint());
    }
    painter->save();
    painter->resetTransform();
    painter->setRenderHint(QPainter::Antialiasing, false);
    painter->setPen(theme().line.darker(118));
    painter->drawPoints(dots);
    if (m_document.level().blocks.empty()) {
        painter->setPen(theme().muted);
        painter->drawText(viewport()->rect(), Qt::AlignCenter,
                          tr("Drag blocks here from the palette, or double-click and type a name.\n"
                             "Then drag from one port to another to wire them."));
    }
    painter->restore();
}

void Canvas::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    m_wiring.paint(*painter);
    if (m_wantedAt) {
        painter->setPen(QPen(theme().accent, 1.3, Qt::DashLine));
        painter->setBrush(Qt::NoBrush);
        painter->drawRoundedRect(QRect(snapped(*m_wantedAt) - QPoint(30, 24), QSize(60, 48)), 6, 6);
    }
}

} // namespace understudy
