#include "ui/canvas/canvas.h"

#include "ui/common/theme.h"
#include "ui/document/document.h"

#include <QScrollBar>

#include <cmath>

namespace understudy {
namespace {

constexpr double leastZoom = 0.03;
constexpr double mostZoom = 4;
constexpr double mostFittedZoom = 1.25;
constexpr double halfExtent = 2e7;
/// Below this zoom no text can be read, and a diagram of more blocks than that is drawn as an overview.
constexpr double legibleZoom = 0.45;
constexpr std::size_t manyBlocks = 150;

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
    // The scene goes after this, and would announce each selected item that it deletes.
    connect(this, &QObject::destroyed, m_scene, [held = m_scene] { held->blockSignals(true); });
    connect(&document, &Document::changed, this, [this] { m_fitting = false; });
    for (const auto signal : {&Document::changed, &Document::levelChanged, &Document::replaced})
        connect(&document, signal, this, &Canvas::cancelGesture);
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

void Canvas::bringIntoView(const QRectF& area)
{
    if (transform().m11() < legibleZoom) {
        zoomBy(1 / transform().m11());
        centerOn(area.center());
    }
    ensureVisible(area, 40, 50);
}

void Canvas::setGridShown(bool shown)
{
    m_gridShown = shown;
    viewport()->update();
}

void Canvas::setHint(const QString& hint)
{
    m_hint = hint;
    setAccessibleDescription(hint);
    viewport()->update();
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

void Canvas::resizeEvent(QResizeEvent* event)
{
    QGraphicsView::resizeEvent(event);
    if (m_fitting)
        zoomToFit();
}

void Canvas::paintEvent(QPaintEvent* event)
{
    if (transform().m11() >= legibleZoom || m_document.level().blocks.size() <= manyBlocks) {
        QGraphicsView::paintEvent(event);
        return;
    }
    QPainter painter(viewport());
    painter.setTransform(viewportTransform());
    const QRectF shown = mapToScene(viewport()->rect().adjusted(-1, -1, 2, 2)).boundingRect();
    drawBackground(&painter, shown);
    m_scene->paintOverview(painter);
    if (!rubberBandRect().isNull()) {
        painter.setPen(QPen(theme().accent, 0));
        painter.drawPolygon(mapToScene(rubberBandRect()));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    drawForeground(&painter, shown);
}

void Canvas::drawBackground(QPainter* painter, const QRectF& rect)
{
    painter->fillRect(rect, theme().canvas);
    double pitch = 2 * gridPitch;
    while (pitch * transform().m11() < 14)
        pitch *= 2;
    const QPointF first(std::floor(rect.left() / pitch) * pitch, std::floor(rect.top() / pitch) * pitch);
    QList<QPoint> dots;
    for (int column = 0; m_gridShown && column <= rect.width() / pitch + 1; ++column) {
        for (int row = 0; row <= rect.height() / pitch + 1; ++row)
            dots.append(painter->worldTransform().map(first + QPointF(column, row) * pitch).toPoint());
    }
    painter->save();
    painter->resetTransform();
    painter->setRenderHint(QPainter::Antialiasing, false);
    painter->setPen(theme().line.darker(theme().isDark ? 90 : 118));
    painter->drawPoints(dots);
    if (m_document.level().blocks.empty()) {
        painter->setPen(theme().muted);
        painter->drawText(viewport()->rect(), Qt::AlignCenter,
                          tr("Drag blocks here from the palette, or just type the name of one.\n"
                             "Then drag from one port to another to wire them."));
    }
    painter->restore();
}

void Canvas::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    m_scene->paintProbeMarks(*painter);
    painter->setPen(QPen(theme().accent, 3));
    painter->drawPolyline(m_aimedWire);
    m_wiring.paint(*painter);
    if (m_wantedAt) {
        painter->setPen(QPen(theme().accent, 1.3, Qt::DashLine));
        painter->setBrush(Qt::NoBrush);
        painter->drawRoundedRect(QRect(snapped(*m_wantedAt) - QPoint(30, 24), QSize(60, 48)), 6, 6);
    }
    if (!m_hint.isEmpty())
        paintHint(*painter);
}

void Canvas::paintHint(QPainter& painter) const
{
    constexpr int flags = Qt::AlignHCenter | Qt::AlignBottom | Qt::TextWordWrap;
    painter.save();
    painter.resetTransform();
    painter.setFont(font());
    const QRect room = viewport()->rect().adjusted(20, 20, -20, -14);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().ink);
    painter.drawRoundedRect(fontMetrics().boundingRect(room, flags, m_hint).adjusted(-12, -5, 12, 5), 6, 6);
    painter.setPen(theme().paper);
    painter.drawText(room, flags, m_hint);
    painter.restore();
}

} // namespace understudy
