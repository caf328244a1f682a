#pragma once

#include "core/base/error.h"
#include "ui/document/levels.h"

#include <QObject>
#include <QTransform>

class QAction;
class QMenu;

namespace understudy {

class ActionBar;
class Canvas;
class Document;
class LevelBar;

/// All that the window does with subsystems: going in and out, grouping, exposing parameters, and their files.
class HierarchyEditor : public QObject {
    Q_OBJECT

public:
    /// The canvas already stands in a column, where the bar goes above it.
    HierarchyEditor(Document& document, Canvas& canvas, ActionBar& actions);

    LevelBar& bar() const { return *m_bar; }
    /// Opens a block of the open level. Returns false if it is no Subsystem.
    bool enter(std::string block);

Q_SIGNALS:
    /// What is being typed should be taken in now.
    void aboutToEdit();
    /// A block has another path now.
    void moved(const std::string& from, const std::string& to);
    void fileWanted(const std::filesystem::path& file);
    void failed(const understudy::Error& error);
    void told(const QString& message);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct View {
        QTransform zoom;
        QPoint scroll;
    };

    void addActions(ActionBar& actions);
    void updateActions();
    void followLevel();
    /// Null unless just one is selected.
    const Block* selected() const;
    /// Does `work` for the selected block, if there is just one, and tells of any Error.
    void attempt(const QString& refusal, const std::function<void(const std::string& block)>& work);

    void goTo(const LevelPath& path);
    void leave();
    void group();
    void ungroup(const std::string& block);
    void listExposable();
    void saveAsFile(const std::string& block);
    void addFromFile();
    void makeOwnCopy();

    Document& m_document;
    Canvas& m_canvas;
    LevelBar* m_bar;
    LevelPath m_shown;
    std::map<LevelPath, View> m_views;

    QAction* m_group = nullptr;
    QAction* m_ungroup = nullptr;
    QAction* m_enter = nullptr;
    QAction* m_leave = nullptr;
    QMenu* m_expose = nullptr;
    QAction* m_add = nullptr;
    QAction* m_save = nullptr;
    QAction* m_embed = nullptr;
};

} // namespace understudy
