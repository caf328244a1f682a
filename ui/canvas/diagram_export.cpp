#include "ui/canvas/diagram_export.h"

#include "core/store/files.h"
#include "ui/canvas/diagram_scene.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QBuffer>
#include <QPainter>
#include <QPdfWriter>
#include <QSvgGenerator>

namespace understudy {
namespace {

/// Canvas units are pixels of a screen of this many an inch.
constexpr int resolution = 96;
/// The longest side of a page that PDF readers accept, in points.
constexpr double longestPage = 14400;

void draw(DiagramScene& scene, const QRectF& area, QPaintDevice* device, const QSizeF& size)
{
    const QSignalBlocker quiet(scene);
    const QList<QGraphicsItem*> selected = scene.selectedItems();
    scene.clearSelection();
    QPainter painter(device);
    painter.fillRect(QRectF({}, size), theme().paper);
    scene.render(&painter, {{}, size}, area);
    scene.selectOnly({selected.begin(), selected.end()});
}

} // namespace

void exportDiagram(DiagramScene& scene, const std::filesystem::path& file, DrawingFormat format)
{
    const QRect area = scene.itemsBoundingRect().toAlignedRect().adjusted(-8, -8, 8, 16);
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    if (format == DrawingFormat::Pdf) {
        const double scale = std::min(72.0 / resolution, longestPage / std::max(area.width(), area.height()));
        QPdfWriter pdf(&buffer);
        pdf.setResolution(resolution);
        pdf.setTitle(toQt(file.stem()));
        pdf.setPageSize(QPageSize(QSizeF(area.size()) * scale, QPageSize::Point, {}, QPageSize::ExactMatch));
        pdf.setPageMargins({});
        draw(scene, area, &pdf, QSizeF(pdf.width(), pdf.height()));
    } else {
        QSvgGenerator svg;
        svg.setOutputDevice(&buffer);
        svg.setResolution(resolution);
        // Qt writes these two as they are given.
        svg.setTitle(toQt(file.stem()).toHtmlEscaped());
        svg.setDescription(QObject::tr("A block diagram"));
        svg.setSize(area.size());
        svg.setViewBox(QRect({}, area.size()));
        draw(scene, area, &svg, area.size());
    }
    writeFile(file, buffer.data().toStdString());
}

} // namespace understudy
