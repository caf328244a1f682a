#include "ui/canvas/glyphs.h"

#include <QTransform>

#include <cmath>
#include <map>
#include <numbers>

namespace understudy {
namespace {

// Glyphs are drawn in a box of 12 by 8, with y upwards.
constexpr double glyphWidth = 12;
constexpr double glyphHeight = 8;

QPainterPath lines(std::initializer_list<QList<QPointF>> strokes)
{
    QPainterPath path;
    for (const QList<QPointF>& stroke : strokes)
        path.addPolygon(QPolygonF(stroke));
    return path;
}

QPainterPath withCircle(QPainterPath path, QPointF centre, double radius)
{
    path.addEllipse(centre, radius, radius);
    return path;
}

/// One level after another, each for an equal time.
QPainterPath stairs(std::initializer_list<double> levels)
{
    QList<QPointF> points;
    const double width = glyphWidth / double(levels.size());
    for (double x = 0; const double level : levels) {
        points << QPointF(x, level) << QPointF(x + width, level);
        x += width;
    }
    return lines({points});
}

QPainterPath graph(double (*function)(double), double left = 0, double right = glyphWidth)
{
    constexpr int parts = 48;
    QList<QPointF> points;
    for (int i = 0; i <= parts; ++i)
        points.append({left + (right - left) * i / parts, glyphHeight / 2 + function(double(i) / parts)});
    return lines({points});
}

QPainterPath screen()
{
    QPainterPath path = graph([](double s) { return 0.8 - 2.9 * std::exp(-3 * s) * std::cos(13 * s); }, 1.5, 10.5);
    path.addRoundedRect(0, 0, glyphWidth, glyphHeight, 1, 1);
    return path;
}

const std::map<std::string_view, QPainterPath>& glyphs()
{
    using std::numbers::pi;
    static const std::map<std::string_view, QPainterPath> all{
        {"Clock", withCircle(lines({{{6, 6.6}, {6, 4}, {8, 3}}}), {6, 4}, 4)},
        {"Step", stairs({0, 8})},
        {"Ramp", lines({{{0, 0}, {4, 0}, {12, 8}}})},
        {"Sine", graph([](double s) { return 4 * std::sin(2 * pi * s); })},
        {"Chirp", graph([](double s) { return 4 * std::sin(6 * pi * s * s); })},
        {"Pulse", stairs({0, 8, 0, 8, 0})},
        {"BitStream", stairs({1, 7, 1, 1, 7, 7, 1, 7})},
        {"CodeStream", lines({{{0, 6}, {3, 6}, {4.5, 2}, {7.5, 2}, {9, 6}, {12, 6}},
                              {{0, 2}, {3, 2}, {4.5, 6}, {7.5, 6}, {9, 2}, {12, 2}}})},
        {"Saturation", lines({{{0, 0}, {3, 0}, {9, 8}, {12, 8}}})},
        {"DeadZone", lines({{{0, 0}, {3.5, 4}, {8.5, 4}, {12, 8}}})},
        {"Relay", lines({{{0, 0}, {8, 0}, {8, 8}}, {{12, 8}, {4, 8}, {4, 0}}})},
        {"Lookup", lines({{{0, 0}, {3, 1}, {5.5, 6}, {9, 8}, {12, 7}}})},
        {"Quantizer", stairs({0, 2, 4, 6, 8})},
        {"ZeroOrderHold", stairs({0, 5, 8, 6, 2})},
        {"Abs", lines({{{1, 8}, {6, 0}, {11, 8}}})},
        {"Switch", withCircle(lines({{{0, 7}, {3, 7}, {9, 4}, {12, 4}}, {{0, 1}, {3, 1}}}), {9, 4}, 0.5)},
        {"Scope", screen()},
        {"Inverter",
         withCircle(lines({{{0, 4}, {2, 4}}, {{2, 0}, {2, 8}, {8.4, 4}, {2, 0}}, {{10.4, 4}, {12, 4}}}), {9.4, 4}, 1)},
    };
    return all;
}

} // namespace

QPainterPath glyphOf(std::string_view type, const QRectF& box)
{
    const auto found = glyphs().find(type);
    if (found == glyphs().end())
        return {};
    const double scale = std::min(box.width() / glyphWidth, box.height() / glyphHeight);
    QTransform fit = QTransform::fromTranslate(box.center().x(), box.center().y());
    return fit.scale(scale, -scale).translate(-glyphWidth / 2, -glyphHeight / 2).map(found->second);
}

} // namespace understudy
