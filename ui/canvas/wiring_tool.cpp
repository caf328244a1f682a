#include "ui/canvas/wiring_tool.h"

#include "ui/canvas/diagram_scene.h"
#include "ui/common/theme.h"

#include <QPainter>

namespace understudy {

void WiringTool::begin(const PortHandle& start)
{
    m_start = start;
    m_end.reset();
    m_pointer = start.at;
}

void WiringTool::moveTo(QPointF point)
{
    m_pointer = point;
    m_end = m_start ? endAt(point) : m_scene.portAt(point);
}

std::optional<PortHandle> WiringTool::endAt(QPointF point) const
{
    if (auto port = m_scene.portAt(point))
        return port->isOutput != m_start->isOutput ? port : std::nullopt;
    // Anywhere on another block will do: it means the nearest port, and a free input before a wired one.
    if (const BlockItem* item = m_scene.blockAt(point)) {
        std::vector<PortHandle> ports = item->ports();
        std::erase_if(ports, [&](const PortHandle& port) { return port.isOutput == m_start->isOutput; });
        if (ports.empty() || item->block().name == m_start->name.block)
            return {};
        return std::ranges::min(ports, {}, [&](const PortHandle& port) {
            return std::pair(!port.isOutput && item->isWired(port), QLineF(port.at, point).length());
        });
    }
    if (const WireItem* wire = m_scene.wireAt(point); wire && !m_start->isOutput)
        return PortHandle{wire->wire().from, true, snapped(point)};
    return {};
}

std::optional<Wire> WiringTool::finish()
{
    std::optional<Wire> wire;
    if (m_start && m_end)
        wire = m_start->isOutput ? Wire{m_start->name, m_end->name} : Wire{m_end->name, m_start->name};
    cancel();
    return wire;
}

void WiringTool::cancel()
{
    m_start.reset();
    m_end.reset();
}

void WiringTool::paint(QPainter& painter) const
{
    if (m_start) {
        const QPointF from = m_start->at;
        const QPointF to = m_end ? QPointF(m_end->at) : m_pointer;
        const QPointF middle = (from + to) / 2;
        painter.setPen(QPen(theme().accent, 1.6, m_end ? Qt::SolidLine : Qt::DashLine));
        painter.drawPolyline(m_start->heading.y() == 0
                                 ? QList<QPointF>{from, {middle.x(), from.y()}, {middle.x(), to.y()}, to}
                                 : QList<QPointF>{from, {from.x(), middle.y()}, {to.x(), middle.y()}, to});
    }
    painter.setPen(QPen(theme().accent, 1.6));
    painter.setBrush(theme().accentWash);
    for (const auto& port : {m_start, m_end}) {
        if (port)
            painter.drawEllipse(QPointF(port->at), 5, 5);
    }
}

} // namespace understudy
