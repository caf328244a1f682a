#pragma once

#include "ui/canvas/diagram_scene.h"

namespace understudy {

/// Every grid step of a wire, as twice its midpoint.
inline std::vector<QPoint> stepsOf(const Route& route)
{
    std::vector<QPoint> steps;
    for (qsizetype i = 1; i < route.corners.size(); ++i) {
        const QPoint way = route.corners[i] - route.corners[i - 1];
        const int count = way.manhattanLength() / gridPitch;
        for (int k = 0; k < count; ++k)
            steps.push_back(2 * route.corners[i - 1] + way * (2 * k + 1) / count);
    }
    return steps;
}

/// What is wrong with a wire by itself, or nothing.
inline std::string wireFlawIn(const DiagramScene& scene)
{
    const std::vector<BlockItem*> blocks = scene.blockItems();
    for (const WireItem* item : scene.wires().items()) {
        const Wire& wire = item->wire();
        const QList<QPoint>& corners = item->route().corners;
        if (!item->pos().isNull() || corners.front() != scene.findPort(wire.from, true)->at ||
            corners.back() != scene.findPort(wire.to, false)->at)
            return "the wire to " + wire.to.block + " misses its ports";
        for (const QPoint step : stepsOf(item->route())) {
            if (step.x() % (2 * gridPitch) != 0 && step.y() % (2 * gridPitch) != 0)
                return "the wire to " + wire.to.block + " is slanted";
            for (const BlockItem* block : blocks) {
                if (QRectF(block->body()).contains(QPointF(step) / 2))
                    return "the wire to " + wire.to.block + " goes through " + block->block().name;
            }
        }
    }
    return {};
}

/// What is untidy about the scene, or nothing.
inline std::string flawIn(const DiagramScene& scene, const Diagram& diagram)
{
    std::vector<QRect> taken;
    for (const Block& block : diagram.blocks) {
        const BlockItem* item = scene.blockItem(block.name);
        for (const QRect box : {item->body(), item->caption()}) {
            if (std::ranges::any_of(taken, [&](const QRect& other) { return other.intersects(box); }))
                return block.name + " overlaps another block or its name";
            taken.push_back(box);
        }
    }
    QHash<QPoint, PortName> used;
    for (const WireItem* item : scene.wires().items()) {
        const Wire& wire = item->wire();
        for (const QPoint step : stepsOf(item->route())) {
            if (used.value(step, wire.from) != wire.from)
                return "the wire to " + wire.to.block + " runs along another signal";
            used[step] = wire.from;
        }
    }
    return wireFlawIn(scene);
}

} // namespace understudy
