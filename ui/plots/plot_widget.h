#pragma once

#include "ui/plots/thinning.h"

#include <QGraphicsView>

#include <memory>
#include <optional>

class QCategoryAxis;
class QChart;
class QLineSeries;

namespace understudy {

/// The one place that uses Qt Charts. The wheel zooms, dragging pans, and a double click shows all again.
class PlotWidget : public QGraphicsView {
    Q_OBJECT

public:
    explicit PlotWidget(QWidget* parent = nullptr);

    const Plot& plot() const { return m_plot; }
    /// Replaces or grows the curves, and keeps what the user has set.
    void setPlot(Plot plot);
    /// Call it before a new run's first setPlot: the present curves become the last run.
    void beginRun() { m_lastRun = m_plot.curves; }
    /// Adds to the plot's menu.
    void addMenuAction(QAction* action) { addAction(action); }
    Range shownRange() const { return m_shown; }
    void showRange(Range range);
    /// Each then zooms and pans with the other.
    void linkTo(PlotWidget* other);

    QSize sizeHint() const override { return {320, 160}; }
    QSize minimumSizeHint() const override { return {200, 130}; }

Q_SIGNALS:
    void rangeChanged(understudy::Range range);

protected:
    void resizeEvent(QResizeEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void drawForeground(QPainter* painter, const QRectF& rect) override;

private:
    QRectF plotArea() const;
    double shareAt(double pixel) const;
    bool hasStyle(Curve::Style style) const;
    void redraw();
    QPointF pixelOf(double x, double y) const;
    void drawCrosses(QPainter& painter) const;
    void drawDots(QPainter& painter) const;
    /// Returns where the legend begins.
    double drawLegend(QPainter& painter, const QRectF& row) const;

    Plot m_plot;
    std::vector<Curve> m_lastRun;
    Range m_whole;
    Range m_shown;
    Range m_values;
    double m_grabbed = 0;
    std::optional<double> m_cursor;
    QChart* m_chart;
    QCategoryAxis* m_xAxis;
    QCategoryAxis* m_yAxis;
    std::vector<QLineSeries*> m_lines;
};

} // namespace understudy
