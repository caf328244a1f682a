#pragma once

#include <QKeySequence>
#include <QList>
#include <QString>

#include <functional>
#include <map>

class QAction;
class QMainWindow;
class QMenu;
class QToolBar;
class QWidget;

namespace understudy {

/// In the order of the menu bar. A menu shows once it has an entry.
enum class Menu { File, Edit, View, Diagram, Simulation, Analysis, Help };

struct Entry {
    Menu menu;
    /// A group's entries stand together between separators. Groups come in order of first use, but "last" stays last.
    QString group;
    /// The action's object name, by which tests find it, and the name of its icon if it gets a button.
    QString name;
    QString text;
    QList<QKeySequence> shortcuts;
};

/// Where a feature puts its actions: a window's menus, its tool bar and the canvas's context menu.
class ActionBar {
public:
    explicit ActionBar(QMainWindow* window);

    /// The window owns the action.
    QAction* add(const Entry& entry, const std::function<void()>& act);
    /// For an action that was made elsewhere. An entry without text or shortcuts leaves the action's own.
    QAction* adopt(const Entry& entry, QAction* action);
    QMenu* addSubmenu(const Entry& entry);
    /// Adds to a submenu; the entry's menu and group are not used.
    QAction* addTo(QMenu* submenu, const Entry& entry, const std::function<void()>& act);

    /// Gives an action a button, beside the others of its entry's menu and group. `help` becomes the tool tip.
    /// Only the few that are `labelled` show their text, as the bar must fit a small screen.
    void addTool(QAction* action, const QString& help = {}, bool labelled = false);

    /// Names the widget whose context menu `addToContextMenu` fills.
    void setCanvas(QWidget* canvas);
    /// Each action joins the others of its entry's menu and group.
    void addToContextMenu(const QList<QAction*>& actions);

    QList<QMenu*> menus() const;
    /// Moves the menu bar and the tool bar out of the window, into a new widget that the caller owns.
    QWidget* takeBars();

private:
    QMainWindow* m_window;
    QToolBar* m_tools = nullptr;
    QWidget* m_canvas = nullptr;
    std::map<Menu, QMenu*> m_menus;
};

} // namespace understudy
