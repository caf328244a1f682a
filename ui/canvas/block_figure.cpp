#include "ui/canvas/block_figure.h"

#include "ui/canvas/glyphs.h"
#include "ui/canvas/wire_router.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QObject>
#include <QPainter>

#include <cmath>

namespace understudy {
namespace {

constexpr int portPitch = 2 * gridPitch;
constexpr int labelInset = 6;
constexpr QSize badgeSize(90, 16);

/// Sized in canvas units, so that a diagram is laid out alike on every screen.
struct Lettering {
    explicit Lettering(int pixels, int longest) : font(sized(pixels)), metrics(font), limit(longest) {}

    static QFont sized(int pixels)
    {
        QFont font;
        font.setPixelSize(pixels);
        font.setHintingPreference(QFont::PreferNoHinting);
        return font;
    }
    QString fitted(const QString& text) const { return metrics.elidedText(text.left(200), Qt::ElideRight, limit); }
    int width(const QString& text) const { return text.isEmpty() ? 0 : qCeil(metrics.horizontalAdvance(text)); }
    /// Shortens the labels, and gives the room that they need.
    int fit(QStringList& labels) const
    {
        int widest = 0;
        for (QString& label : labels) {
            label = fitted(label);
            widest = std::max(widest, width(label));
        }
        return widest > 0 ? widest + labelInset : 0;
    }

    QFont font;
    QFontMetricsF metrics;
    int limit;
};

const Lettering& symbolLettering()
{
    static const Lettering lettering(13, 190);
    return lettering;
}

const Lettering& nameLettering()
{
    static const Lettering lettering(12, 130);
    return lettering;
}

const Lettering& portLettering()
{
    static const Lettering lettering(11, 80);
    return lettering;
}

int roundedUp(int length)
{
    return (length + portPitch - 1) / portPitch * portPitch;
}

int portHeight(std::size_t index, std::size_t count)
{
    return (2 * static_cast<int>(index) - static_cast<int>(count) + 1) * portPitch / 2;
}

bool isTerminal(const std::string& type)
{
    return type == "Inport" || type == "Outport";
}

} // namespace

BlockFigure::BlockFigure(const Block& block, const BlockInfo& info)
    : m_type(block.type), m_name(nameLettering().fitted(toQt(block.name))), m_swapped(!block.surrogate.empty()),
      m_ports(info.ports), m_symbol(symbolOf(block, info.type)),
      m_inputLabels(inputLabels(block, info.type, info.ports.inputs)), m_outputLabels(outputLabels(info.ports.outputs))
{

    const Lettering& lettering = symbolLettering();
    m_symbol = {lettering.fitted(m_symbol.text), lettering.fitted(m_symbol.denominator)};
    const bool hasGlyph = !glyphOf(m_type, {0, 0, 1, 1}).isEmpty();
    const int symbolWidth =
        hasGlyph ? 36 : std::max(lettering.width(m_symbol.text), lettering.width(m_symbol.denominator));
    const int left = portLettering().fit(m_inputLabels);
    const int right = portLettering().fit(m_outputLabels);
    const auto ports = static_cast<int>(std::max(m_ports.inputs.size(), m_ports.outputs.size()));
    m_triangular = m_type == "Gain" && ports == 1 && symbolWidth < 70;

    const int width = roundedUp(m_triangular ? symbolWidth * 3 / 2 + 20 : left + symbolWidth + right + 16);
    const QSize size(std::max(width, m_type == "Display" ? 100 : 60),
                     std::max(ports * portPitch + 8, isTerminal(m_type) ? 28 : 48));
    m_body = QRect(QPoint(-size.width() / 2, -size.height() / 2), size);
    m_face = QRectF(m_body).adjusted(left, 0, m_triangular ? -size.width() / 3.0 : -right, 0);
    m_glyph = glyphOf(m_type, {m_face.center() - QPointF(18, 12), QSizeF(36, 24)});
    const int nameWidth = nameLettering().width(m_name) + 4;
    m_caption = QRect(-nameWidth / 2, size.height() / 2 + 3, nameWidth, 16);
}

void BlockFigure::setReading(const QString& text)
{
    m_reading = symbolLettering().metrics.elidedText(text, Qt::ElideRight, m_face.width() - labelInset);
}

QRect BlockFigure::bounds() const
{
    return m_body.adjusted(-16, -badgeSize.height() - 6, 16, 6).united(m_caption);
}

QPoint BlockFigure::input(std::size_t index) const
{
    return {m_body.x(), portHeight(index, m_ports.inputs.size())};
}

QPoint BlockFigure::output(std::size_t index) const
{
    return {-m_body.x(), portHeight(index, m_ports.outputs.size())};
}

QPainterPath BlockFigure::outline() const
{
    const QRectF body = m_body;
    QPainterPath path;
    if (m_triangular) {
        path.addPolygon(QList<QPointF>{body.topLeft(), {body.right(), 0}, body.bottomLeft()});
        path.closeSubpath();
    } else {
        const double radius = isTerminal(m_type) ? body.height() / 2 : 6;
        path.addRoundedRect(body, radius, radius);
    }
    return path;
}

void BlockFigure::paint(QPainter& painter, bool selected, bool faulty) const
{
    const Theme& colours = theme();
    const QColor edge =
        faulty ? colours.problem : (m_swapped ? colours.surrogate : (selected ? colours.accent : colours.wire));
    const QColor fill = faulty ? colours.problemWash : (m_swapped ? colours.surrogateWash : colours.paper);
    if (painter.worldTransform().m11() < 0.3) {
        painter.fillRect(m_body, selected ? colours.accent : edge.lighter(200));
        return;
    }
    const QPainterPath path = outline();
    if (selected) {
        QColor halo = colours.accent;
        halo.setAlphaF(0.25F);
        painter.strokePath(path, QPen(halo, 8, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    }
    painter.setPen(QPen(edge, selected || m_swapped ? 1.8 : 1.3, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(fill);
    painter.drawPath(path);
    paintSymbol(painter, m_swapped ? colours.surrogate : colours.accent);
    paintPortLabels(painter);
    painter.setFont(nameLettering().font);
    painter.setPen(selected ? colours.accent : colours.ink);
    painter.drawText(m_caption, Qt::AlignCenter | Qt::TextDontClip, m_name);
    paintBadges(painter, faulty);
}

void BlockFigure::paintSymbol(QPainter& painter, const QColor& colour) const
{
    if (!m_glyph.isEmpty()) {
        painter.strokePath(m_glyph, QPen(colour, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
        return;
    }
    const Lettering& lettering = symbolLettering();
    painter.setFont(lettering.font);
    painter.setPen(theme().ink);
    if (m_symbol.denominator.isEmpty()) {
        painter.drawText(m_face, Qt::AlignCenter, m_reading.isEmpty() ? m_symbol.text : m_reading);
        return;
    }
    const double half = std::max(lettering.width(m_symbol.text), lettering.width(m_symbol.denominator)) / 2.0 + 3;
    painter.drawLine(QLineF(m_face.center().x() - half, 0, m_face.center().x() + half, 0));
    painter.drawText(QRectF(m_face.left(), -19, m_face.width(), 19), Qt::AlignCenter, m_symbol.text);
    painter.drawText(QRectF(m_face.left(), 0, m_face.width(), 19), Qt::AlignCenter, m_symbol.denominator);
}

void BlockFigure::paintPortLabels(QPainter& painter) const
{
    painter.setFont(portLettering().font);
    painter.setPen(theme().wire);
    const auto paintSide = [&](const QStringList& labels, Qt::Alignment side) {
        for (qsizetype i = 0; i < labels.size(); ++i) {
            const QRect row(m_body.x() + labelInset, portHeight(i, labels.size()) - portPitch / 2,
                            m_body.width() - 2 * labelInset, portPitch);
            painter.drawText(row, side | Qt::AlignVCenter, labels[i]);
        }
    };
    paintSide(m_inputLabels, Qt::AlignLeft);
    paintSide(m_outputLabels, Qt::AlignRight);
}

void BlockFigure::paintBadges(QPainter& painter, bool faulty) const
{
    const auto paintBadge = [&](const QRectF& box, const QColor& colour, const QString& text) {
        painter.setPen(Qt::NoPen);
        painter.setBrush(colour);
        painter.drawRoundedRect(box, box.height() / 2, box.height() / 2);
        painter.setPen(theme().paper);
        painter.drawText(box, Qt::AlignCenter, text);
    };
    painter.setFont(portLettering().font);
    if (m_swapped) {
        const QPointF corner(-badgeSize.width() / 2.0, m_body.y() - badgeSize.height() - 5);
        paintBadge({corner, badgeSize}, m_handedBack ? theme().problem : theme().surrogate,
                   m_handedBack ? QObject::tr("real block ran") : QObject::tr("surrogate"));
    }
    if (faulty)
        paintBadge({m_body.x() - 6.0, m_body.y() - 6.0, 14, 14}, theme().problem, "!");
}

void BlockFigure::paintIcon(QPainter& painter, const QRectF& box) const
{
    painter.setPen(QPen(theme().line.darker(115), 1));
    painter.setBrush(theme().paper);
    const double radius = isTerminal(m_type) ? box.height() / 2 : 4;
    painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), radius, radius);
    const QRectF inner = box.adjusted(5, 5, -5, -5);
    const QPainterPath triangle = QTransform(0.25, 0, 0, 0.25, box.center().x(), box.center().y()).map(outline());
    const QPainterPath glyph = m_triangular ? triangle : glyphOf(m_type, inner);
    painter.strokePath(glyph, QPen(theme().accent, 1.2, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    if (!glyph.isEmpty())
        return;
    QString text = m_symbol.denominator.isEmpty() ? m_symbol.text : m_symbol.text + '/' + m_symbol.denominator;
    if (text.isEmpty() || portLettering().width(text) > box.width() - 4)
        text = initials(m_type).size() > 1 ? initials(m_type).left(3) : toQt(m_type).left(2);
    painter.setFont(portLettering().font);
    painter.setPen(theme().accent);
    painter.drawText(box, Qt::AlignCenter, text);
}

QPoint snapped(QPointF point)
{
    static constexpr double farthest = 1e7;
    const auto snap = [](double value) {
        return qRound(std::clamp(value, -farthest, farthest) / gridPitch) * gridPitch;
    };
    return {snap(point.x()), snap(point.y())};
}

} // namespace understudy
