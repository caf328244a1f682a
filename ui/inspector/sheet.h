#pragma once

#include "ui/inspector/value_text.h"

#include <QWidget>

class QLabel;
class QTableWidget;

namespace understudy {

/// What a Sheet shows, and where its edits go.
struct SheetSource {
    std::string name;
    /// Of the columns. Without them it is a matrix, whose columns can be added and removed.
    QStringList titles;
    std::function<Cells()> read;
    std::function<void(const Cells&)> write;
    /// Throws Error for a wrong text, and returns what an expression comes to, or nothing.
    std::function<QString(const QString& text, int row, int column)> check;
    /// What a row added at that place starts with; none adds no row. Without it, zeros.
    std::function<QStringList(const Cells&, int row)> newRow;
    /// For the columns that take one of a few words.
    std::map<int, QStringList> choices;
    /// Names of the rows or columns, in place of their numbers.
    std::function<QStringList(Qt::Orientation)> headings;
    /// The column that gets the room that the others do not need. Without it they share alike, and hold numbers.
    std::optional<int> wideColumn;
};

/// A small spreadsheet, checked as it is typed in. It keeps nothing: each edit is written at once, and read back.
class Sheet : public QWidget {
    Q_OBJECT

public:
    explicit Sheet(SheetSource source);

    const SheetSource& source() const { return m_source; }
    void follow();
    /// Hands over the cell that is being typed in.
    void commit();
    /// A fault of the whole, shown while no cell has one.
    void setProblem(const QString& problem);
    /// Goes to the first wrong cell, if there is one.
    void focusOnProblem();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    class Delegate;
    struct Verdict {
        QString text;
        bool wrong = false;
    };

    void addCommands();
    void fitSize();
    Verdict judge(const QString& text, int row, int column) const;
    void showNote(const Verdict& verdict);
    void describeCurrent();
    QStringList rowFor(const Cells& cells, int row) const;
    void write(const Cells& cells, int row, int column);
    void setCell(int row, int column, const QString& text);
    void insertRow(int row);
    void insertColumn(int column);
    void removeSelected(Qt::Orientation orientation);
    void clearSelected();
    void copy() const;
    void paste();

    SheetSource m_source;
    Cells m_cells; ///< As last read, with rows of equal length.
    QString m_problem;
    QTableWidget* m_table;
    QLabel* m_note;
};

} // namespace understudy
