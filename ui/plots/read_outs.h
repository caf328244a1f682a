#pragma once

#include "ui/plots/plot_axes.h"

#include <QRectF>

class QFont;
class QPainter;

namespace understudy {

/// The table of what the two cursors read: a name, the values at A and B, and their difference.
class ReadOuts {
public:
    struct Row {
        std::array<QString, 4> cells;
        const Trace* trace = nullptr; ///< Only a curve's row has one.
    };

    /// It has no rows if the view has no cursors, and must not outlive a change of the model.
    ReadOuts(const PlotModel& model, const PlotAxes& axes);

    const std::vector<Row>& rows() const { return m_rows; }
    /// It does not change while a cursor moves.
    double width(const QFont& font) const;
    double height(const QFont& font) const;
    /// How many curves do not fit into `box`.
    int overflow(const QFont& font, const QRectF& box) const;
    /// Leaves out the first `skipped` curves, as far as there are too many.
    void paint(QPainter& painter, const QRectF& box, int skipped) const;

private:
    double cellWidth(const QFont& font, int digits) const;

    std::vector<Row> m_rows;
    int m_headRows = 0;
    int m_digits = 0;
    QString m_longestUnit;
};

} // namespace understudy
