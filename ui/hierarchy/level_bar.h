#pragma once

#include "ui/document/levels.h"

#include <QFrame>

class QHBoxLayout;
class QLabel;
class QPushButton;

namespace understudy {

class Document;

/// Above the canvas, inside a subsystem: the way back up, and why this level cannot be edited or does not run.
class LevelBar : public QWidget {
    Q_OBJECT

public:
    explicit LevelBar(Document& document);

Q_SIGNALS:
    void levelWanted(const understudy::LevelPath& path);
    void fileWanted();
    void copyWanted();
    void swapOutWanted(const std::string& path);
    void trainWanted(const std::string& path);

private:
    struct Remark {
        QFrame* frame;
        QLabel* text;
    };

    Remark addRemark(const char* name, const QList<QPushButton*>& buttons);
    void follow();
    void showCrumbs();
    void showSwap();

    Document& m_document;
    QHBoxLayout* m_crumbs;
    QStringList m_names; ///< Those that the crumbs show.
    Remark m_linked{};
    Remark m_swap{};
    QPushButton* m_open;
    QPushButton* m_train;
    std::string m_swapped;            ///< The path of the outermost swapped subsystem around this level.
    std::optional<Diagram> m_checked; ///< That subsystem alone, when its surrogate was last held against it.
};

} // namespace understudy
