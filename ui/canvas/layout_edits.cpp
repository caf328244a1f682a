#include "ui/canvas/layout_edits.h"

#include <algorithm>

namespace understudy::edits {
namespace {

/// Between blocks that are moved apart: room for a caption or an arrow.
constexpr int leastGap = 3 * gridPitch;

void shiftBy(Position& at, QPoint shift)
{
    at = positionOf(pointOf(at) + shift);
}

/// A body as seen along one axis.
struct Extent {
    std::string block;
    int start = 0;
    int length = 0;
};

/// In the order of their centres.
std::vector<Extent> extentsOf(const Bodies& bodies, bool horizontal)
{
    std::vector<Extent> extents;
    for (const auto& [name, body] : bodies)
        extents.push_back({name, horizontal ? body.x() : body.y(), horizontal ? body.width() : body.height()});
    std::ranges::stable_sort(extents, {}, [](const Extent& extent) { return 2 * extent.start + extent.length; });
    return extents;
}

QPoint shiftAlong(bool horizontal, double distance)
{
    return snapped(horizontal ? QPointF(distance, 0) : QPointF(0, distance));
}

} // namespace

void move(Diagram& diagram, const Shifts& shifts)
{
    const auto shiftOf = [&](const std::string& block) {
        const auto found = shifts.find(block);
        return found == shifts.end() ? QPoint() : found->second;
    };
    for (Block& block : diagram.blocks) {
        if (const QPoint shift = shiftOf(block.name); !shift.isNull())
            shiftBy(block.at.emplace(block.at.value_or(Position{})), shift);
    }
    for (Wire& wire : diagram.wires) {
        const QPoint shift = wire.bends.empty() ? QPoint() : shiftOf(wire.from.block);
        if (shift.isNull() || shift != shiftOf(wire.to.block))
            continue;
        for (Position& bend : wire.bends)
            shiftBy(bend, shift);
    }
}

void moveNotes(Diagram& diagram, const Notes& notes, QPoint shift)
{
    for (const std::size_t note : notes)
        shiftBy(diagram.notes.at(note).at, shift);
}

Shifts alignment(const Bodies& bodies, Qt::AlignmentFlag edge)
{
    const bool horizontal = (edge & Qt::AlignHorizontal_Mask) != 0;
    const bool first = edge == Qt::AlignLeft || edge == Qt::AlignTop;
    const bool last = edge == Qt::AlignRight || edge == Qt::AlignBottom;
    const auto markOf = [&](const Extent& extent) {
        return extent.start + (first ? 0 : (last ? extent.length : extent.length / 2));
    };
    const std::vector<Extent> extents = extentsOf(bodies, horizontal);
    if (extents.empty())
        return {};
    double line = 0;
    for (const Extent& extent : extents)
        line += markOf(extent) / double(extents.size());
    const auto [least, most] = std::ranges::minmax(extents, {}, markOf);
    line = first ? markOf(least) : (last ? markOf(most) : snapped({line, 0}).x());

    Shifts shifts;
    for (const Extent& extent : extents)
        shifts[extent.block] = shiftAlong(horizontal, line - markOf(extent));
    std::optional<int> taken;
    for (const Extent& extent : extentsOf(bodies, !horizontal)) {
        const bool overlaps = taken && extent.start < *taken + gridPitch;
        const QPoint apart = shiftAlong(!horizontal, overlaps ? *taken + leastGap - extent.start : 0);
        shifts[extent.block] += apart;
        taken = extent.start + extent.length + apart.manhattanLength();
    }
    return shifts;
}

Shifts distribution(const Bodies& bodies, Qt::Orientation direction)
{
    const bool horizontal = direction == Qt::Horizontal;
    const std::vector<Extent> extents = extentsOf(bodies, horizontal);
    if (extents.size() < 3)
        return {};
    double room = extents.back().start + extents.back().length - extents.front().start;
    for (const Extent& extent : extents)
        room -= extent.length;
    const double gap = std::max<double>(room / double(extents.size() - 1), leastGap);
    Shifts shifts;
    for (double next = extents.front().start; const Extent& extent : extents) {
        shifts[extent.block] = shiftAlong(horizontal, next - extent.start);
        next += extent.length + gap;
    }
    return shifts;
}

void turn(Diagram& diagram, const Names& blocks, Turn how)
{
    for (Block& block : diagram.blocks) {
        if (!blocks.contains(block.name))
            continue;
        if (how == Turn::Clockwise || how == Turn::Anticlockwise) {
            block.rotation = (block.rotation + (how == Turn::Clockwise ? 90 : 270)) % 360;
        } else {
            // A mirror reverses the sense of the rotation before it.
            block.rotation = ((how == Turn::LeftToRight ? 360 : 540) - block.rotation) % 360;
            block.flipped = !block.flipped;
        }
    }
    straighten(diagram, blocks, {});
}

void straighten(Diagram& diagram, const Names& blocks, const std::vector<Wire>& wires)
{
    for (Wire& wire : diagram.wires) {
        if (!wire.bends.empty() && (blocks.contains(wire.from.block) || blocks.contains(wire.to.block) ||
                                    std::ranges::find(wires, wire) != wires.end()))
            wire.bends.clear();
    }
}

void nameSignal(Diagram& diagram, const PortName& output, const std::string& name)
{
    for (Wire& wire : diagram.wires) {
        if (wire.from == output)
            wire.name = name;
    }
}

void removeNotes(Diagram& diagram, const Notes& notes)
{
    for (auto note = notes.rbegin(); note != notes.rend(); ++note)
        diagram.notes.erase(diagram.notes.begin() + static_cast<std::ptrdiff_t>(*note));
}

} // namespace understudy::edits
