#pragma once

#include "ui/training/report_panel.h"

class QSpinBox;

namespace understudy {

struct DataResult;

/// The figures of merit of a surrogate against measurements, and what can be done next.
class DataReport : public ReportPanel {
    Q_OBJECT

public:
    explicit DataReport(QWidget* parent = nullptr);

    void showLearning(const QString& outputs, const DataResult& result);
    /// `trained` is the training that the surrogate comes from, or null if it is already in the diagram.
    void showTable(const QString& table, const Assessment& assessment, const DataResult* trained);
    int skippedRows() const;

Q_SIGNALS:
    void placeWanted();
    void tableWanted();
    void skipChanged();

private:
    void beginWithActions(const QString& title, const QString& verdict, bool good, const Assessment& assessment,
                          const DataResult* trained);

    QWidget* m_actions;
    QSpinBox* m_skip;
};

} // namespace understudy
