#include "ui/training/data_dialog.h"

#include "core/store/table_file.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QDialogButtonBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace understudy {
namespace {

enum Field { Name, Input, Output };

QStringList toQtList(const std::vector<std::string>& names)
{
    QStringList list;
    for (const std::string& name : names)
        list.append(toQt(name));
    return list;
}

} // namespace

DataDialog::DataDialog(const DataOptions& options, QWidget* parent)
    : QDialog(parent), m_tables(new QListWidget), m_columns(new QTreeWidget), m_remove(new QPushButton(tr("Remove"))),
      m_note(makeLabel())
{
    setWindowTitle(tr("Train from Data"));
    resize(480, 500);
    auto* add = new QPushButton(tr("Add Tables…"));
    add->setObjectName("addTables");
    m_remove->setObjectName("removeTable");
    m_note->setObjectName("dataNote");
    m_tables->setMaximumHeight(5 * fontMetrics().height() + 10);
    m_columns->setHeaderLabels({tr("Column"), tr("Input"), tr("Output")});
    m_columns->setRootIsDecorated(false);
    m_columns->setAlternatingRowColors(true);
    m_columns->header()->setStretchLastSection(false);
    m_columns->header()->setSectionResizeMode(Name, QHeaderView::Stretch);
    setRole(m_columns, "figures");

    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    m_train = buttons->button(QDialogButtonBox::Ok);
    m_train->setText(tr("Train"));
    m_train->setObjectName("trainOnData");
    setRole(m_train, "primary");

    auto* heading = new QHBoxLayout;
    heading->addWidget(makeLabel(tr("Measurements"), "title"), 1);
    heading->addWidget(add);
    heading->addWidget(m_remove);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(18, 14, 18, 14);
    column->setSpacing(10);
    column->addLayout(heading);
    column->addWidget(m_tables);
    column->addWidget(m_columns, 1);
    column->addWidget(m_note);
    column->addWidget(buttons);

    connect(add, &QPushButton::clicked, this, &DataDialog::chooseTables);
    connect(m_remove, &QPushButton::clicked, this, [this] {
        delete m_tables->currentItem();
        listColumns(this->options());
    });
    connect(m_columns, &QTreeWidget::itemChanged, this, &DataDialog::keepOneRole);
    connect(buttons, &QDialogButtonBox::accepted, this, &QDialog::accept);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);
    for (const std::filesystem::path& file : options.tables)
        addTable(toQt(file));
    listColumns(options);
}

DataOptions DataDialog::options() const
{
    DataOptions chosen;
    for (int row = 0; row < m_tables->count(); ++row)
        chosen.tables.emplace_back(m_tables->item(row)->data(Qt::UserRole).toString().toStdString());
    for (int row = 0; row < m_columns->topLevelItemCount(); ++row) {
        const QTreeWidgetItem* item = m_columns->topLevelItem(row);
        for (const auto& [field, names] : {std::pair(Input, &chosen.inputs), {Output, &chosen.outputs}}) {
            if (item->checkState(field) == Qt::Checked)
                names->push_back(item->text(Name).toStdString());
        }
    }
    return chosen;
}

void DataDialog::chooseTables()
{
    for (const QString& file : QFileDialog::getOpenFileNames(this, tr("Tables of Measurements"), {}, tableFilter()))
        addTable(file);
    listColumns(options());
}

void DataDialog::addTable(const QString& file)
{
    // A table that came twice would teach the surrogate its own test rows.
    if (std::ranges::count(options().tables, std::filesystem::path(file.toStdString())) > 0)
        return;
    auto* item = new QListWidgetItem(QFileInfo(file).fileName(), m_tables);
    item->setData(Qt::UserRole, file);
    item->setToolTip(asRichText(file));
    m_tables->setCurrentItem(item);
}

void DataDialog::listColumns(const DataOptions& ticked)
{
    m_problem.clear();
    std::optional<QStringList> shared;
    for (const std::filesystem::path& file : options().tables) {
        try {
            const QStringList names = toQtList(readColumnNames(file));
            shared = shared.value_or(names);
            shared->removeIf([&](const QString& name) { return !names.contains(name, Qt::CaseInsensitive); });
        } catch (const Error& error) {
            m_problem = error.what();
        }
    }
    if (m_problem.isEmpty() && shared && shared->size() < 2)
        m_problem = tr("Training needs two columns beside the time that every table has.");
    const QSignalBlocker quiet(m_columns);
    m_columns->clear();
    for (const QString& name : shared.value_or(QStringList())) {
        auto* item = new QTreeWidgetItem(m_columns, {name});
        for (const auto& [field, names] : {std::pair(Input, &ticked.inputs), {Output, &ticked.outputs}})
            item->setCheckState(field,
                                toQtList(*names).contains(name, Qt::CaseInsensitive) ? Qt::Checked : Qt::Unchecked);
    }
    updateState();
}

void DataDialog::keepOneRole(QTreeWidgetItem* item, int column)
{
    if (item->checkState(column) == Qt::Checked)
        item->setCheckState(column == Input ? Output : Input, Qt::Unchecked);
    updateState();
}

void DataDialog::updateState()
{
    const DataOptions chosen = options();
    m_remove->setEnabled(!chosen.tables.empty());
    m_train->setEnabled(m_problem.isEmpty() && !chosen.inputs.empty() && !chosen.outputs.empty());
    const QString hint = chosen.tables.empty() ? tr("Add one or more tables, each with the time in its first column.")
                                               : tr("Tick what drives the system, and what is to be predicted.");
    m_note->setText(m_problem.isEmpty() ? hint : m_problem);
    setRole(m_note, m_problem.isEmpty() ? "muted" : "problem");
}

} // namespace understudy
