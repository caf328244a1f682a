#pragma once

#include <QStackedWidget>

class QLabel;
class QProgressBar;

namespace understudy {

class ReportPanel;
class Trainer;

/// Follows the trainer: a hint at first, progress while it works, and then the last result.
class TrainingView : public QStackedWidget {
    Q_OBJECT

public:
    explicit TrainingView(Trainer& trainer, QWidget* parent = nullptr);

    /// Forgets the last result.
    void clear();
    void updateSwapButton();
    /// Makes one of its pages the last result, which is shown once nothing runs.
    void restOn(QWidget* page) { m_restingPage = page; }

private:
    QWidget* makeProgressPage();
    QWidget* makeResultPage();

    Trainer& m_trainer;
    QLabel* m_hint;
    ReportPanel* m_report;
    QWidget* m_progressPage;
    QWidget* m_resultPage;
    QWidget* m_restingPage; ///< What is shown while nothing runs.
};

} // namespace understudy
