#pragma once

#include "ui/canvas/canvas_items.h"

namespace understudy {

class DiagramScene;

/// Draws a new wire between a port, or a wire that it branches from, and wherever the pointer goes.
class WiringTool {
public:
    explicit WiringTool(const DiagramScene& scene) : m_scene(scene) {}

    bool isActive() const { return m_start.has_value(); }
    bool isOverPort() const { return m_end.has_value(); }
    const std::optional<PortHandle>& start() const { return m_start; }

    void begin(const PortHandle& start);
    /// While no wire is being drawn, it lights up the port under the pointer.
    void moveTo(QPointF point);
    void aimAt(const PortHandle& end) { m_end = end; }
    /// The wire, if the pointer has reached something to join.
    std::optional<Wire> finish();
    void cancel();

    void paint(QPainter& painter) const;

private:
    std::optional<PortHandle> endAt(QPointF point) const;

    const DiagramScene& m_scene;
    std::optional<PortHandle> m_start;
    std::optional<PortHandle> m_end;
    QPointF m_pointer;
};

} // namespace understudy
