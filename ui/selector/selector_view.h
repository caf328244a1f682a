#pragma once

#include "core/study/selector/selector_jobs.h"
#include "ui/common/background_job.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QProgressBar;
class QPushButton;
class QStackedWidget;

namespace understudy {

class PlotWidget;
class ResultList;

/// How well the selector does on the stored timings, and the means to train it for this machine.
class SelectorView : public QWidget {
    Q_OBJECT

public:
    explicit SelectorView(const Registry& registry);

    /// For the jobs that it starts.
    void setOptions(SelectorOptions options) { m_options = std::move(options); }
    bool isBusy() const { return m_job.isRunning(); }

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* makePanel();
    QWidget* makeOffer();
    QWidget* makeFigures();
    void start(bool trains);
    void returnToShipped();
    /// Reads the weights and the timings again: the terminal may have changed them.
    void refresh();
    void showClass();
    void showPair();
    void showMessage(const QString& text, const char* role);

    const Registry& m_registry;
    SelectorOptions m_options;
    std::array<std::optional<ClassTimings>, problemClasses.size()> m_timings;

    QLabel* m_weights;
    QLabel* m_message;
    QLabel* m_contest;
    QLabel* m_pairCaption;
    QComboBox* m_class;
    QComboBox* m_pair;
    QPushButton* m_retrain;
    QPushButton* m_reset;
    QPushButton* m_measure;
    QPushButton* m_cancel;
    QProgressBar* m_progress;
    QStackedWidget* m_pages;
    PlotWidget* m_diagonals;
    PlotWidget* m_benefits;
    ResultList* m_table;
    BackgroundJob m_job;
};

} // namespace understudy
