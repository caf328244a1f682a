#pragma once

#include <QWidget>

namespace understudy {

class PlotWidget;
class ResultList;
struct LinearModel;

/// The Bode plot of a linear model, beside its poles as a map and as a table.
class LinearFigures : public QWidget {
public:
    explicit LinearFigures(QWidget* parent = nullptr);

    void setModel(const LinearModel& model);

private:
    PlotWidget* m_gain;
    PlotWidget* m_phase;
    PlotWidget* m_map;
    ResultList* m_poles;
};

} // namespace understudy
