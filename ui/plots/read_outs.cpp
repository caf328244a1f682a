#include "ui/plots/read_outs.h"

#include "ui/common/theme.h"
#include "ui/plots/curve_painter.h"

#include <QObject>
#include <QPainter>

#include <algorithm>

namespace understudy {
namespace {

constexpr double padding = 6;
constexpr double swatchWidth = 18;
constexpr int differenceDigits = 4;

double rowHeight(const QFont& font)
{
    return std::ceil(QFontMetricsF(font).height()) + 1;
}

} // namespace

ReadOuts::ReadOuts(const PlotModel& model, const PlotAxes& axes)
    : m_digits(std::max(axes.x.digits(), axes.y.digits())),
      m_longestUnit(axes.x.unit.size() > axes.y.unit.size() ? axes.x.unit : axes.y.unit)
{
    if (!model.settings().cursors)
        return;
    const auto [a, b] = *model.settings().cursors;
    const auto addRow = [&](const QString& name, const Axis& axis, double atA, double atB, const Trace* trace) {
        atA = axis.meaningOf(atA);
        atB = axis.meaningOf(atB);
        m_rows.push_back({{name, axis.text(atA, axis.digits()), axis.text(atB, axis.digits()),
                           axis.text(atB - atA, differenceDigits)},
                          trace});
    };
    const bool isTime = axes.x.unit == "s";
    m_rows.push_back({{QString(), "A", "B", "B − A"}});
    addRow(isTime ? "t" : axes.x.unit == "Hz" ? "f" : "x", axes.x, a, b, nullptr);
    if (isTime)
        m_rows.push_back({{"1/Δt", {}, {}, Axis{.unit = "Hz"}.text(1 / std::abs(b - a), differenceDigits)}});
    m_headRows = static_cast<int>(m_rows.size());
    for (const Trace& trace : model.traces()) {
        if (!model.isHidden(trace) && !trace.label().isEmpty() && trace.kind != Trace::Kind::LastRun)
            addRow(trace.label(), axes.y, valueAt(trace.times(), trace.values(), a),
                   valueAt(trace.times(), trace.values(), b), &trace);
    }
}

double ReadOuts::cellWidth(const QFont& font, int digits) const
{
    const QString unit = m_longestUnit.size() > 1 ? m_longestUnit : "s";
    return std::ceil(QFontMetricsF(font).horizontalAdvance("−." + QString(digits, '0') + " m" + unit)) + padding;
}

double ReadOuts::width(const QFont& font) const
{
    const double names = swatchWidth + 11 * QFontMetricsF(font).averageCharWidth();
    return std::ceil(2 * padding + names + 2 * cellWidth(font, m_digits) + cellWidth(font, differenceDigits));
}

double ReadOuts::height(const QFont& font) const
{
    return double(m_rows.size()) * rowHeight(font) + padding;
}

int ReadOuts::overflow(const QFont& font, const QRectF& box) const
{
    const int room = static_cast<int>((box.height() - padding) / rowHeight(font));
    const int count = static_cast<int>(m_rows.size());
    // One row goes to saying so.
    return count <= room ? 0 : count - std::max(room - 1, m_headRows + 1);
}

void ReadOuts::paint(QPainter& painter, const QRectF& box, int skipped) const
{
    const QFont font = painter.font();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(theme().panel);
    painter.drawRoundedRect(box, 4, 4);
    const int leftOut = overflow(font, box);
    skipped = std::min(skipped, leftOut);
    QRectF line(box.left() + padding, box.top() + padding / 2, box.width() - 2 * padding, rowHeight(font));
    for (int i = 0; i < std::ssize(m_rows) - leftOut; ++i, line.translate(0, line.height())) {
        const Row& row = m_rows[static_cast<std::size_t>(i < m_headRows ? i : i + skipped)];
        QRectF rest = line;
        painter.setPen(i == 0 ? theme().muted : theme().ink);
        for (std::size_t cell = 3; cell > 0; --cell) {
            painter.drawText(rest, Qt::AlignRight | Qt::AlignVCenter, row.cells.at(cell));
            rest.setRight(rest.right() - cellWidth(font, cell == 3 ? differenceDigits : m_digits));
        }
        if (row.trace) {
            paintSwatch(painter, *row.trace, {rest.left(), rest.top(), swatchWidth - 5, rest.height()});
            rest.setLeft(rest.left() + swatchWidth);
        }
        painter.setPen(theme().muted);
        painter.drawText(rest, Qt::AlignVCenter,
                         QFontMetricsF(font).elidedText(row.cells[0], Qt::ElideMiddle, rest.width()));
    }
    if (leftOut > 0)
        painter.drawText(line, Qt::AlignCenter, QObject::tr("scroll for %1 more").arg(leftOut));
}

} // namespace understudy
