#pragma once

#include <QWidget>

namespace understudy {

struct Assessment;
class PlotWidget;

/// The four figures of the NR-CTESN paper: reservoir, prediction over truth, error over time, histogram of errors.
class ComparisonFigures : public QWidget {
public:
    explicit ComparisonFigures(QWidget* parent = nullptr);

    void setAssessment(const Assessment& assessment);

private:
    PlotWidget* m_reservoir;
    PlotWidget* m_prediction;
    PlotWidget* m_error;
    PlotWidget* m_histogram;
};

} // namespace understudy
