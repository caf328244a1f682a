#include "ui/plots/plot_widget.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QAreaSeries>
#include <QCategoryAxis>
#include <QChart>
#include <QLineSeries>
#include <QWheelEvent>

#include <cmath>

namespace understudy {
namespace {

constexpr QMarginsF margins(68, 30, 26, 28);
constexpr double narrowestShare = 1e-11; ///< Of a value's size; a range within it is rounding.

QCategoryAxis* addAxis(QChart& chart, Qt::Alignment side, QFont font)
{
    auto* axis = new QCategoryAxis;
    font.setPointSizeF(font.pointSizeF() * 0.9);
    axis->setLabelsFont(font);
    axis->setLabelsColor(theme().muted);
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setLinePen(QPen(theme().line));
    axis->setGridLinePen(QPen(theme().grid));
    // Qt Charts takes values within 1e-12 for equal, so it only ever sees shares of the range.
    axis->setRange(0, 1);
    axis->setStartValue(-1);
    chart.addAxis(axis, side);
    return axis;
}

QString valueText(double value, double size, const QString& unit, int digits)
{
    const bool takesPrefix = unit != "%" && unit != "dB" && unit != "°";
    return siTextLike(value, takesPrefix ? size : 1, unit, digits).replace(" °", "°");
}

/// `range` is in decades.
void setLogTicks(QCategoryAxis& axis, Range range, int parts, const QString& unit)
{
    for (const QString& label : axis.categoriesLabels())
        axis.remove(label);
    const auto addTick = [&](double value) {
        if (const double share = range.shareOf(std::log10(value)); share > -1e-9 && share < 1 + 1e-9)
            axis.append(siText(value, unit, 12), std::clamp(share, 0.0, 1.0));
    };
    const double room = range.width() / std::max(parts, 1);
    if (range.width() < 0.7) {
        const double step = roundStep(std::pow(10, range.high) * (1 - std::pow(10, -room)), 1);
        for (auto k = std::llround(std::pow(10, range.low) / step); double(k) * step < std::pow(10, range.high); ++k)
            addTick(double(k) * step);
        return;
    }
    const int stride = static_cast<int>(std::ceil(room));
    for (int decade = stride * static_cast<int>(std::floor(range.low / stride)); decade < range.high + 1;
         decade += stride) {
        for (const double factor : room < 0.3 ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0})
            addTick(factor * std::pow(10, decade));
    }
}

/// Angles read best in parts of a turn.
double angleStep(double step)
{
    return step <= 10 ? step : step <= 30 ? 30 : 45 * std::exp2(std::ceil(std::log2(step / 50)));
}

void setTicks(QCategoryAxis& axis, Range range, double step, const QString& unit)
{
    for (const QString& label : axis.categoriesLabels())
        axis.remove(label);
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    for (auto k = std::llround(std::ceil(range.low / step - 1e-6)); double(k) <= range.high / step + 1e-6; ++k) {
        const double value = double(k) * step;
        axis.append(valueText(value, size, unit, 13), std::clamp(range.shareOf(value), 0.0, 1.0));
    }
}

Range withHeadroom(Range range)
{
    if (!(range.low <= range.high))
        return {};
    const double size = std::max(std::abs(range.low), std::abs(range.high));
    const double room = range.width() > narrowestShare * size ? 0.07 * range.width() : (size > 1e-300 ? size / 2 : 1);
    return {range.low - room, range.high + room};
}

/// Every point within `times`: a path may turn back, so it cannot be thinned by pixels.
QList<QPointF> pathOf(const Table& table, std::size_t xColumn, std::size_t yColumn, Range times)
{
    QList<QPointF> points;
    for (std::size_t row = 0; row < table.time.size(); ++row) {
        const QPointF point(table.columns[xColumn].values[row], table.columns[yColumn].values[row]);
        if (table.time[row] >= times.low && table.time[row] <= times.high && std::isfinite(point.x() + point.y()))
            points.append(point);
    }
    return points;
}

QPen penFor(const Curve& curve)
{
    QColor colour = curve.colour.isValid() ? curve.colour : Theme::series(curve.series);
    if (curve.style == Curve::Style::Dots) {
        colour.setAlphaF(0.6F);
        return {colour, 4, Qt::SolidLine, Qt::RoundCap};
    }
    colour.setAlphaF(curve.style == Curve::Style::Faint ? 0.7F : 1);
    const double width = curve.style == Curve::Style::Underlay ? 4 : (curve.style == Curve::Style::Line ? 1.5 : 1);
    return {colour, width, Qt::SolidLine, Qt::FlatCap, Qt::BevelJoin};
}

QString legendText(const Curve& curve, std::optional<double> cursor, const QString& unit)
{
    const std::vector<double>& times = curve.table->time;
    if (!cursor || times.empty())
        return curve.name;
    const auto after = std::ranges::upper_bound(times, *cursor) - times.begin();
    const double value = curve.table->columns[curve.column].values[std::max<std::ptrdiff_t>(after - 1, 0)];
    return curve.name + "  " + valueText(value, value, unit, 4);
}

} // namespace

PlotWidget::PlotWidget(QWidget* parent)
    : QGraphicsView(parent), m_chart(new QChart), m_xAxis(addAxis(*m_chart, Qt::AlignBottom, font())),
      m_yAxis(addAxis(*m_chart, Qt::AlignLeft, font()))
{
    setScene(new QGraphicsScene(this));
    scene()->addItem(m_chart);
    m_chart->legend()->hide();
    m_chart->setBackgroundVisible(false);
    m_chart->setMargins({});
    setBackgroundBrush(theme().paper);
    setFrameShape(NoFrame);
    setRenderHint(QPainter::Antialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setVerticalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setMouseTracking(true);
}

void PlotWidget::setPlot(Plot plot)
{
    m_plot = std::move(plot);
    m_chart->removeAllSeries();
    m_lines.clear();
    Range whole{HUGE_VAL, -HUGE_VAL};
    for (const Curve& curve : m_plot.curves) {
        auto* line = m_lines.emplace_back(new QLineSeries);
        QAbstractSeries* series = line;
        line->setPen(penFor(curve));
        if (curve.style == Curve::Style::Bars) {
            auto* area = new QAreaSeries(line);
            line->setParent(area);
            area->setPen(QPen(theme().paper));
            area->setBrush(curve.colour);
            series = area;
        }
        m_chart->addSeries(series);
        series->attachAxis(m_xAxis);
        series->attachAxis(m_yAxis);
        if (const std::vector<double>& times = curve.table->time; !times.empty())
            whole = {std::min(whole.low, times.front()), std::max(whole.high, times.back())};
    }
    if (hasStyle(Curve::Style::Crosses))
        whole = withHeadroom({std::min(whole.low, 0.0), std::max(whole.high, 0.0)});
    whole = m_plot.span.value_or(whole);
    whole = whole.width() > 0 ? whole : withHeadroom(whole);
    // A rerun over the same span keeps the user's zoom.
    if (std::exchange(m_whole, whole) != whole)
        m_shown = whole;
    setAccessibleName(m_plot.title);
    redraw();
}

void PlotWidget::showRange(Range range)
{
    if (range.width() >= m_whole.width())
        range = m_whole;
    else if (range.low < m_whole.low)
        range = {m_whole.low, m_whole.low + range.width()};
    else if (range.high > m_whole.high)
        range = {m_whole.high - range.width(), m_whole.high};
    const double size = std::max(std::abs(m_whole.low), std::abs(m_whole.high));
    if (range == m_shown || range.width() < narrowestShare * size)
        return;
    m_shown = range;
    redraw();
    Q_EMIT rangeChanged(range);
}

void PlotWidget::linkTo(PlotWidget* other)
{
    connect(this, &PlotWidget::rangeChanged, other, &PlotWidget::showRange, Qt::UniqueConnection);
    connect(other, &PlotWidget::rangeChanged, this, &PlotWidget::showRange, Qt::UniqueConnection);
}

QRectF PlotWidget::plotArea() const
{
    return QRectF(rect().united(QRect({}, minimumSizeHint()))).marginsRemoved(margins);
}

double PlotWidget::shareAt(double pixel) const
{
    return std::clamp((pixel - plotArea().left()) / plotArea().width(), 0.0, 1.0);
}

bool PlotWidget::hasStyle(Curve::Style style) const
{
    return !m_plot.curves.empty() && m_plot.curves.front().style == style;
}

void PlotWidget::redraw()
{
    const QRectF area = plotArea();
    const int pixels = static_cast<int>(area.width() * devicePixelRatioF());
    std::vector<QList<QPointF>> points;
    Range values{HUGE_VAL, -HUGE_VAL};
    Range across = values;
    for (const Curve& curve : m_plot.curves) {
        const Table& table = *curve.table;
        points.push_back(m_plot.xColumn ? pathOf(table, *m_plot.xColumn, curve.column, m_shown)
                                        : thinned(table.time, table.columns[curve.column].values, m_shown, pixels));
        for (const QPointF& point : points.back()) {
            if (curve.style == Curve::Style::Crosses && (point.x() < m_shown.low || point.x() > m_shown.high))
                continue;
            across = {std::min(across.low, point.x()), std::max(across.high, point.x())};
            values = {std::min(values.low, point.y()), std::max(values.high, point.y())};
        }
    }
    across = m_plot.xColumn ? withHeadroom(across) : m_shown;
    if (hasStyle(Curve::Style::Crosses))
        values = {1.1 * std::min(values.low, -values.high), 1.1 * std::max(-values.low, values.high)};
    values = withHeadroom(values);
    values.low = hasStyle(Curve::Style::Bars) ? 0 : values.low;
    m_values = values;
    for (std::size_t i = 0; i < points.size() && !hasStyle(Curve::Style::Crosses); ++i) {
        for (QPointF& point : points[i])
            point = {across.shareOf(point.x()), values.shareOf(point.y())};
        if (m_plot.curves[i].style != Curve::Style::Dots)
            m_lines[i]->replace(points[i]);
    }
    double valueStep = roundStep(values.width(), std::clamp(static_cast<int>(area.height() / 22), 3, 10));
    valueStep = m_plot.yUnit == "°" ? angleStep(valueStep) : valueStep;
    const int parts = static_cast<int>(area.width() / 66);
    if (m_plot.xIsLog)
        setLogTicks(*m_xAxis, m_shown, parts, m_plot.xUnit);
    else
        setTicks(*m_xAxis, across, roundStep(across.width(), parts), m_plot.xUnit);
    if (m_plot.yIsLog)
        setLogTicks(*m_yAxis, values, static_cast<int>(area.height() / 22), m_plot.yUnit);
    else
        setTicks(*m_yAxis, values, hasStyle(Curve::Style::Bars) ? std::max(valueStep, 1.0) : valueStep, m_plot.yUnit);
    viewport()->update();
}

void PlotWidget::resizeEvent(QResizeEvent* event)
{
    QGraphicsView::resizeEvent(event);
    setSceneRect(rect());
    m_chart->setGeometry(rect());
    m_chart->setPlotArea(plotArea());
    redraw();
}

void PlotWidget::wheelEvent(QWheelEvent* event)
{
    if (m_plot.xColumn) {
        event->ignore();
        return;
    }
    const double share = shareAt(event->position().x());
    const double width = m_shown.width() * std::pow(0.998, event->angleDelta().y());
    const double low = m_shown.at(share) - share * width;
    showRange({low, low + width});
}

void PlotWidget::mousePressEvent(QMouseEvent* event)
{
    m_grabbed = m_shown.at(shareAt(event->position().x()));
}

void PlotWidget::mouseMoveEvent(QMouseEvent* event)
{
    if (m_plot.xColumn)
        return;
    const double share = shareAt(event->position().x());
    if (event->buttons() != Qt::NoButton) {
        const double low = m_grabbed - share * m_shown.width();
        showRange({low, low + m_shown.width()});
    }
    const bool inside = plotArea().contains(event->position()) && !hasStyle(Curve::Style::Crosses) &&
                        !hasStyle(Curve::Style::Bars) && !hasStyle(Curve::Style::Dots);
    m_cursor = inside ? std::optional(m_shown.at(share)) : std::nullopt;
    viewport()->update();
}

void PlotWidget::mouseDoubleClickEvent(QMouseEvent* /*event*/)
{
    showRange(m_whole);
}

void PlotWidget::leaveEvent(QEvent* /*event*/)
{
    m_cursor.reset();
    viewport()->update();
}

double PlotWidget::drawLegend(QPainter& painter, const QRectF& row) const
{
    constexpr double swatch = 20;
    constexpr double gap = 12;
    std::vector<std::pair<const Curve*, QString>> entries;
    double width = 0;
    for (const Curve& curve : m_plot.curves) {
        const QString text = legendText(curve, m_cursor, m_plot.yUnit);
        const double needed = gap + swatch + fontMetrics().horizontalAdvance(text);
        if (!curve.name.isEmpty() && width + needed < 0.8 * row.width()) {
            entries.emplace_back(&curve, text);
            width += needed;
        }
    }
    double x = row.right() - width;
    for (const auto& [curve, text] : entries) {
        x += gap;
        painter.setPen(penFor(*curve));
        if (curve->style == Curve::Style::Dots)
            painter.drawEllipse(QPointF(x + swatch - 9, row.center().y()), 2, 2);
        else
            painter.drawLine(QLineF(x, row.center().y(), x + swatch - 5, row.center().y()));
        painter.setPen(theme().muted);
        painter.drawText(QRectF(x + swatch, row.top(), row.width(), row.height()), Qt::AlignVCenter, text);
        x += swatch + fontMetrics().horizontalAdvance(text);
    }
    return row.right() - width;
}

QPointF PlotWidget::pixelOf(double x, double y) const
{
    const QRectF area = plotArea();
    return {area.left() + area.width() * m_shown.shareOf(x), area.bottom() - area.height() * m_values.shareOf(y)};
}

void PlotWidget::drawDots(QPainter& painter) const
{
    for (const Curve& curve : m_plot.curves) {
        painter.setPen(penFor(curve));
        for (std::size_t i = 0; curve.style == Curve::Style::Dots && i < curve.table->time.size(); ++i) {
            const QPointF at = pixelOf(curve.table->time[i], curve.table->columns[curve.column].values[i]);
            if (plotArea().contains(at))
                painter.drawPoint(at);
        }
    }
}

void PlotWidget::drawCrosses(QPainter& painter) const
{
    const QRectF area = plotArea();
    const QPointF origin = pixelOf(0, 0);
    painter.setPen(QPen(theme().muted, 0.8));
    painter.drawLine(QLineF(area.left(), origin.y(), area.right(), origin.y()));
    if (area.contains(origin))
        painter.drawLine(QLineF(origin.x(), area.top(), origin.x(), area.bottom()));
    for (const Curve& curve : m_plot.curves) {
        painter.setPen(QPen(curve.colour, 2, Qt::SolidLine, Qt::RoundCap));
        for (std::size_t i = 0; i < curve.table->time.size(); ++i) {
            const QPointF at = pixelOf(curve.table->time[i], curve.table->columns[curve.column].values[i]);
            if (area.contains(at))
                painter.drawLines({QLineF(-4, -4, 4, 4).translated(at), QLineF(-4, 4, 4, -4).translated(at)});
        }
    }
}

void PlotWidget::drawForeground(QPainter* painter, const QRectF& /*rect*/)
{
    const QRectF area = plotArea();
    QRectF row(14, 4, area.right() - 14, area.top() - 8);
    painter->setFont(font());
    row.setRight(drawLegend(*painter, row));
    if (hasStyle(Curve::Style::Crosses))
        drawCrosses(*painter);
    drawDots(*painter);
    QString title = m_plot.title;
    if (m_cursor) {
        const double x = area.left() + area.width() * m_shown.shareOf(*m_cursor);
        painter->setPen(QPen(theme().muted, 1, Qt::DashLine));
        painter->drawLine(QLineF(x, area.top(), x, area.bottom()));
        title = siText(m_plot.xIsLog ? std::pow(10, *m_cursor) : *m_cursor, m_plot.xUnit, 5) + "  ·  " + title;
    }
    QFont bold = font();
    bold.setBold(true);
    painter->setFont(bold);
    painter->setPen(theme().ink);
    painter->drawText(row, Qt::AlignVCenter, QFontMetricsF(bold).elidedText(title, Qt::ElideRight, row.width()));
}

} // namespace understudy
