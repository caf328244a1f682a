// The edits that the canvas makes. Its gestures and drawing are in canvas.cpp.

#include "ui/canvas/canvas.h"

#include "core/base/error.h"
#include "core/diagram/diagram_file.h"
#include "ui/canvas/auto_layout.h"
#include "ui/common/text.h"
#include "ui/document/document.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QMimeData>

namespace understudy {
namespace {

/// Beside copied blocks: the file that their paths are relative to.
constexpr auto sourceFileMime = "application/x-understudy-source-file";

Position positionOf(QPointF point)
{
    return {point.x(), point.y()};
}

} // namespace

void Canvas::addBlock(const std::string& type, const Fields& params)
{
    QPointF point = m_wantedAt.value_or(mapToScene(viewport()->rect().center()));
    while (!m_wantedAt && !m_scene->items(QRectF(point - QPointF(60, 40), QSizeF(120, 80))).isEmpty())
        point.rx() += 2 * gridPitch;
    dropBlock(type, point, params);
    ensureVisible(QRectF(point, point), 80, 60);
}

void Canvas::dropBlock(const std::string& typeName, QPointF point, const Fields& params)
{
    const BlockType* type = m_document.registry().find(typeName);
    if (!type)
        return;
    // First, so that the form hands over what is being typed.
    setFocus();
    const WireItem* under = m_scene->wireAt(point);
    std::string name;
    m_document.edit(tr("Add %1").arg(toQt(typeName)), [&](Diagram& diagram) {
        name = edits::addBlock(diagram, *type, positionOf(snapped(point)));
        for (const Field& param : params)
            diagram.blocks.back().params.set(param.name, param.value);
        const Ports ports = describeBlock(diagram.blocks.back(), {}, {}, m_document.registry()).ports;
        if (under && !ports.inputs.empty() && !ports.outputs.empty())
            edits::insertIntoWire(diagram, under->wire(), {name, ports.inputs[0]}, {name, ports.outputs[0]});
    });
    m_wantedAt.reset();
    m_fitting = false;
    m_scene->select({name});
}

void Canvas::commitMoves()
{
    if (m_scene->selectedBlocks().empty())
        return;
    m_document.edit(tr("Move"), [&](Diagram& diagram) {
        for (Block& block : diagram.blocks) {
            const Position old = block.at.value_or(Position{});
            if (const QPointF now = m_scene->blockItem(block.name)->pos(); now != snapped({old.x, old.y}))
                block.at = positionOf(now);
        }
    });
}

void Canvas::deleteSelection()
{
    m_document.edit(tr("Delete"), [&](Diagram& diagram) {
        edits::remove(diagram, m_scene->selectedBlocks(), m_scene->selectedWires());
    });
}

void Canvas::selectAll()
{
    edits::Names names;
    for (const Block& block : m_document.level().blocks)
        names.insert(block.name);
    m_scene->select(names);
}

void Canvas::copy() const
{
    const Diagram part = edits::extract(m_document.level(), m_scene->selectedBlocks());
    if (part.blocks.empty())
        return;
    auto* mime = new QMimeData;
    mime->setText(toQt(formatDiagram(part)));
    mime->setData(sourceFileMime, QByteArray::fromStdString(part.file));
    QGuiApplication::clipboard()->setMimeData(mime);
}

void Canvas::paste()
{
    const QMimeData* mime = QGuiApplication::clipboard()->mimeData();
    try {
        if (mime)
            insert(parseDiagram(mime->text().toStdString(), mime->data(sourceFileMime).toStdString()), tr("Paste"));
    } catch (const Error&) {
        Q_EMIT pasteRefused();
    }
}

void Canvas::duplicate()
{
    if (!m_scene->selectedBlocks().empty())
        insert(edits::extract(m_document.level(), m_scene->selectedBlocks()), tr("Duplicate"));
}

void Canvas::insert(Diagram part, const QString& label)
{
    layOut(part, m_document.registry());
    Position offset;
    const auto covers = [&](const Block& block) {
        const QPointF centre = snapped({block.at->x + offset.x, block.at->y + offset.y});
        return !m_scene->items(QRectF(centre - QPointF(30, 40), QSizeF(60, 80))).isEmpty();
    };
    while (std::ranges::any_of(part.blocks, covers))
        offset.y += 4 * gridPitch;
    edits::Names added;
    m_document.edit(label, [&](Diagram& diagram) {
        added = edits::paste(diagram, std::move(part), offset, m_document.registry());
    });
    if (!added.empty())
        reveal(m_document.pathOf(*added.begin()));
    m_scene->select(added);
}

void Canvas::arrange()
{
    m_document.edit(tr("Arrange"), [&](Diagram& diagram) {
        for (Block& block : diagram.blocks)
            block.at.reset();
        layOut(diagram, m_document.registry());
    });
    zoomToFit();
}

} // namespace understudy
