#include "ui/canvas/wire_shape.h"

#include <limits>

namespace understudy {
namespace {

constexpr int stubLength = 2 * gridPitch;

int along(QPoint way, QPoint heading)
{
    return QPoint::dotProduct(way, heading);
}

/// Brings the first bend in line with the port, and pushes the stretch after it ahead if the port has overtaken it.
void followPort(QList<QPoint>& bends, QPoint port, QPoint outwards)
{
    const int reach = along(bends[0] - port, outwards);
    const int push = reach < gridPitch ? stubLength - reach : 0;
    if (bends.size() > 1 && along(bends[1] - bends[0], outwards) == 0)
        bends[1] += push * outwards;
    bends[0] = port + (reach + push) * outwards;
}

} // namespace

QList<QPoint> simplified(const QList<QPoint>& points)
{
    QList<QPoint> corners;
    for (const QPoint point : points) {
        while (corners.size() > 1) {
            const QPoint before = corners[corners.size() - 2];
            const QPoint last = corners.back();
            if ((before.x() != last.x() || last.x() != point.x()) && (before.y() != last.y() || last.y() != point.y()))
                break;
            corners.removeLast();
        }
        if (corners.isEmpty() || corners.back() != point)
            corners.append(point);
    }
    return corners;
}

QList<QPoint> elbow(const Terminal& output, const Terminal& input)
{
    const QPoint from = output.at + gridPitch * output.heading;
    const QPoint to = input.at - gridPitch * input.heading;
    const QPoint turn = output.heading.y() == 0 ? QPoint(from.x(), to.y()) : QPoint(to.x(), from.y());
    return {output.at, from, turn, to, input.at};
}

QList<QPoint> fittedToPorts(const Terminal& output, QList<QPoint> bends, const Terminal& input)
{
    followPort(bends, output.at, output.heading);
    std::ranges::reverse(bends);
    followPort(bends, input.at, -input.heading);
    std::ranges::reverse(bends);
    if (along(bends[0] - output.at, output.heading) < gridPitch)
        return {};
    return QList<QPoint>{output.at, output.at + gridPitch * output.heading} + bends + QList<QPoint>{input.at};
}

qsizetype segmentNear(const QList<QPoint>& corners, QPointF point)
{
    qsizetype nearest = 0;
    double least = std::numeric_limits<double>::infinity();
    for (qsizetype i = 0; i + 1 < corners.size(); ++i) {
        const auto gap = [](double value, int a, int b) {
            return std::abs(value - std::clamp<double>(value, std::min(a, b), std::max(a, b)));
        };
        const double distance =
            gap(point.x(), corners[i].x(), corners[i + 1].x()) + gap(point.y(), corners[i].y(), corners[i + 1].y());
        if (distance < least) {
            least = distance;
            nearest = i;
        }
    }
    return nearest;
}

QList<QPoint> bendsAfterDrag(const QList<QPoint>& corners, qsizetype segment, QPoint point)
{
    QPoint from = corners[segment];
    QPoint to = corners[segment + 1];
    const QPoint heading = stepTowards(from, to);
    const QPoint shift = (point - from) - along(point - from, heading) * heading;
    const int stub = (to - from).manhattanLength() > 2 * stubLength ? stubLength : gridPitch;
    QList<QPoint> before = corners.first(segment);
    QList<QPoint> after = corners.sliced(segment + 2);
    if (before.isEmpty()) {
        before = {from, from + stub * heading};
        from = before.back();
    }
    if (after.isEmpty()) {
        after = {to - stub * heading, to};
        to = after.front();
    }
    const QList<QPoint> moved = simplified(before + QList<QPoint>{from + shift, to + shift} + after);
    return moved.mid(1, std::max<qsizetype>(moved.size() - 2, 0));
}

} // namespace understudy
