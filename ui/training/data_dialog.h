#pragma once

#include "core/study/measured.h"
#include "ui/common/table_filter.h"

#include <QDialog>

class QLabel;
class QListWidget;
class QPushButton;
class QTreeWidget;
class QTreeWidgetItem;

namespace understudy {

/// Asks for tables of measurements, and which of their columns are inputs and outputs.
class DataDialog : public QDialog {
    Q_OBJECT

public:
    /// It starts from `options`.
    DataDialog(const DataOptions& options, QWidget* parent);

    DataOptions options() const;

private:
    void chooseTables();
    void addTable(const QString& file);
    /// Lists the columns that all tables have, with those of `ticked` ticked.
    void listColumns(const DataOptions& ticked);
    void keepOneRole(QTreeWidgetItem* item, int column);
    void updateState();

    QListWidget* m_tables;
    QTreeWidget* m_columns;
    QPushButton* m_remove;
    QPushButton* m_train = nullptr;
    QLabel* m_note;
    QString m_problem; ///< With a table.
};

} // namespace understudy
