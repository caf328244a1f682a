#pragma once

#include "core/schedule/simulate.h"

#include <QStackedWidget>

class QLabel;

namespace understudy {

class ResultList;
class Timeline;

/// The methods of the last run, and why each was chosen.
class SolverView : public QStackedWidget {
    Q_OBJECT

public:
    SolverView();

    void clear();
    void setResult(const SimulationResult& result);

private:
    void showLane();
    void showDecision();

    QLabel* m_hint;
    QLabel* m_omitted;
    QLabel* m_why;
    Timeline* m_timeline;
    ResultList* m_decisions;
    ResultList* m_scores;
    ResultList* m_features;
};

} // namespace understudy
