#include "ui/canvas/canvas_items.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QPainter>

namespace understudy {
namespace {

constexpr int wireReach = 4; ///< How near a click must be.

/// From its branch on. Drawing the shared part again would darken it.
QList<QPoint> ownPart(const Route& route)
{
    for (qsizetype i = 1; route.branch && i < route.corners.size(); ++i) {
        if (QPolygon({route.corners[i - 1], route.corners[i]}).boundingRect().contains(*route.branch))
            return QList<QPoint>{*route.branch} + route.corners.mid(i);
    }
    return route.corners;
}

} // namespace

BlockItem::BlockItem(const Block& block, const BlockInfo& info) : m_block(block), m_info(info), m_figure(block, info)
{
    setFlags(ItemIsSelectable | ItemIsMovable | ItemSendsGeometryChanges);
    setZValue(2);
    setFault({});
}

bool BlockItem::shows(const Block& block, const BlockInfo& info) const
{
    return block.type == m_block.type && block.params == m_block.params && block.surrogate == m_block.surrogate &&
           info == m_info;
}

std::vector<PortHandle> BlockItem::ports() const
{
    std::vector<PortHandle> handles;
    const Ports& names = m_figure.ports();
    for (std::size_t i = 0; i < names.inputs.size(); ++i)
        handles.push_back({{m_block.name, names.inputs[i]}, false, pos().toPoint() + m_figure.input(i)});
    for (std::size_t i = 0; i < names.outputs.size(); ++i)
        handles.push_back({{m_block.name, names.outputs[i]}, true, pos().toPoint() + m_figure.output(i)});
    return handles;
}

void BlockItem::setWired(std::set<std::pair<std::string, bool>> ports)
{
    if (std::exchange(m_wired, std::move(ports)) != m_wired)
        update();
}

void BlockItem::setFault(const QString& fault)
{
    m_fault = fault;
    const QString detail = !m_info.problem.empty() ? sentence(m_info.problem)
                           : fault.isEmpty()       ? toQt(m_info.type->summary)
                                                   : fault;
    setToolTip(asRichText(toQt(m_block.name + " (" + m_block.type + ")\n") + detail));
    update();
}

void BlockItem::setReading(const QString& text)
{
    m_figure.setReading(text);
    update();
}

void BlockItem::setHandedBack(bool handedBack)
{
    m_figure.setHandedBack(handedBack);
    update();
}

QPainterPath BlockItem::shape() const
{
    QPainterPath path;
    path.addRect(m_figure.body());
    path.addRect(m_figure.caption());
    return path;
}

void BlockItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    m_figure.paint(*painter, isSelected(), isFaulty());
    painter->setBrush(theme().paper);
    for (const PortHandle& port : ports()) {
        if (isWired(port))
            continue;
        // An output may stay open, but an input may not.
        painter->setPen(QPen(port.isOutput ? theme().wire : theme().problem, 1.3));
        painter->drawEllipse(port.at - pos(), 3.2, 3.2);
    }
}

QVariant BlockItem::itemChange(GraphicsItemChange change, const QVariant& value)
{
    return change == ItemPositionChange ? QPointF(snapped(value.toPointF())) : value;
}

WireItem::WireItem(Wire wire, Route route)
    : m_wire(std::move(wire)), m_route(std::move(route)),
      m_bounds(QPolygon(m_route.corners).boundingRect().adjusted(-6, -6, 6, 6))
{
    setFlags(ItemIsSelectable);
}

QPainterPath WireItem::shape() const
{
    QPainterPath path;
    path.setFillRule(Qt::WindingFill);
    for (qsizetype i = 1; i < m_route.corners.size(); ++i) {
        const QRectF segment = QRectF(QPointF(m_route.corners[i - 1]), QPointF(m_route.corners[i])).normalized();
        path.addRect(segment.adjusted(-wireReach, -wireReach, wireReach, wireReach));
    }
    return path;
}

void WireItem::paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/)
{
    const QColor colour = isSelected() ? theme().accent : theme().wire;
    QPolygonF line{QPolygon(isSelected() ? m_route.corners : ownPart(m_route))};
    const QPointF tip = line.back();
    line.back().rx() -= 6;
    painter->setPen(QPen(colour, isSelected() ? 2.6 : 1.3, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin));
    painter->drawPolyline(line);
    painter->setPen(Qt::NoPen);
    painter->setBrush(colour);
    painter->drawPolygon(QList<QPointF>{tip, tip + QPointF(-8, -4), tip + QPointF(-8, 4)});
    if (m_route.branch)
        painter->drawEllipse(QPointF(*m_route.branch), 3.2, 3.2);
}

QVariant WireItem::itemChange(GraphicsItemChange change, const QVariant& value)
{
    // Wires from one output overlap, and the selected one must show.
    if (change == ItemSelectedHasChanged)
        setZValue(isSelected() ? 1 : 0);
    return value;
}

} // namespace understudy
