#pragma once

#include "ui/plots/curve_painter.h"

#include <QObject>

class QKeyEvent;
class QMouseEvent;
class QWheelEvent;

namespace understudy {

class PlotActions;
class PlotWidget;

/// What the mouse and the keyboard do in a plot.
class PlotGestures : public QObject {
public:
    PlotGestures(PlotWidget& widget, PlotActions& actions);

    /// The x under the pointer, while the legend should read the curves there.
    std::optional<double> pointer() const { return m_pointer; }
    int skippedReadOuts() const { return m_skippedReadOuts; }
    /// The box that is being dragged, if any.
    void paintBand(QPainter& painter) const;

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    enum class Drag { None, Band, Pan, Cursor };

    void press(const QMouseEvent& event);
    void drag(QPointF at);
    void release();
    void hover(QPointF at);
    void turnWheel(const QWheelEvent& event);
    bool pressKey(const QKeyEvent& event);
    QString tipAt(QPointF at) const;
    std::optional<std::size_t> cursorAt(QPointF at) const;
    /// Which axes a gesture at this point moves.
    Qt::Orientations axesAt(QPointF at, bool movesBoth) const;
    Qt::Orientations bandAxes() const;
    /// Shows the part of `from` between these shares of its axes.
    void show(const PlotFrame& from, Qt::Orientations axes, Range xShares, Range yShares);
    void zoom(Qt::Orientations axes, QPointF shares, double factor);

    PlotWidget& m_widget;
    PlotActions& m_actions;
    Drag m_drag = Drag::None;
    PlotFrame m_grabbed; ///< As it was when the drag began.
    QPointF m_start;
    QPointF m_end;
    Qt::Orientations m_panned;
    std::size_t m_cursor = 0;
    std::optional<double> m_pointer;
    int m_skippedReadOuts = 0;
};

} // namespace understudy
