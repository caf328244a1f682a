#pragma once

#include "ui/canvas/block_symbol.h"
#include "ui/document/block_info.h"

#include <QPainterPath>

class QPainter;

namespace understudy {

/// How a block looks, about its centre. Its sides and ports lie on the grid.
class BlockFigure {
public:
    BlockFigure(const Block& block, const BlockInfo& info);

    const Ports& ports() const { return m_ports; }
    QRect body() const { return m_body; }
    /// Where its name stands.
    QRect caption() const { return m_caption; }
    /// All that paint() may touch.
    QRect bounds() const;
    QPoint input(std::size_t index) const;
    QPoint output(std::size_t index) const;

    /// Shows a Display's value in place of its symbol, or with an empty text the symbol again.
    void setReading(const QString& text);
    const QString& reading() const { return m_reading; }

    /// Marks a swapped block whose real one ran.
    void setHandedBack(bool handedBack) { m_handedBack = handedBack; }
    bool handedBack() const { return m_handedBack; }

    void paint(QPainter& painter, bool selected, bool faulty) const;
    /// Its glyph or symbol alone, for the palette.
    void paintIcon(QPainter& painter, const QRectF& box) const;

private:
    QPainterPath outline() const;
    void paintSymbol(QPainter& painter, const QColor& colour) const;
    void paintPortLabels(QPainter& painter) const;
    void paintBadges(QPainter& painter, bool faulty) const;

    std::string m_type;
    QString m_name;
    bool m_swapped;
    bool m_handedBack = false;
    Ports m_ports;
    BlockSymbol m_symbol;
    QString m_reading;
    QStringList m_inputLabels;
    QStringList m_outputLabels;
    bool m_triangular = false;
    QRect m_body;
    QRect m_caption;
    QRectF m_face; ///< The part of the body between the ports' labels.
    QPainterPath m_glyph;
};

/// The nearest point of the grid.
QPoint snapped(QPointF point);

} // namespace understudy
