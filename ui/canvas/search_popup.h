#pragma once

#include <QFrame>
#include <QIcon>

#include <functional>

class QLabel;
class QLineEdit;
class QTreeWidget;

namespace understudy {

/// A field over the canvas, with a list of what matches it. Enter or a click chooses; Escape or leaving it closes it.
class SearchPopup : public QFrame {
    Q_OBJECT

public:
    struct Match {
        QIcon icon;
        QString title;
        QString detail;
        std::function<void()> choose;
    };
    /// Gives the best first.
    using Search = std::function<std::vector<Match>(const QString& query)>;

    explicit SearchPopup(QWidget* canvas);

    /// Opens as near to `corner` as the canvas has room for.
    void open(QPoint corner, const QString& prompt, const QString& query, Search search);

Q_SIGNALS:
    void closed();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    void showMatches();
    void chooseCurrent();
    void dismiss();

    QLineEdit* m_query;
    QTreeWidget* m_list;
    QLabel* m_footer;
    QPoint m_corner;
    Search m_search;
    std::vector<Match> m_matches;
};

} // namespace understudy
