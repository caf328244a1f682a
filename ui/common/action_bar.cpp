#include "ui/common/action_bar.h"

#include "ui/common/theme.h"

#include <QMainWindow>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>
#include <QVBoxLayout>

namespace understudy {
namespace {

QString groupOf(const QAction* action)
{
    return action->property("group").toString();
}

bool staysLast(const QAction* action)
{
    return groupOf(action).endsWith("/last");
}

/// Puts it at the end of its group, which is opened if it is new to the widget.
void place(QWidget* holder, QAction* action)
{
    const QList<QAction*> present = holder->actions();
    for (qsizetype i = present.size(); i > 0; --i) {
        if (groupOf(present[i - 1]) == groupOf(action)) {
            holder->insertAction(present.value(i), action);
            return;
        }
    }
    const auto last = std::ranges::find_if(present, staysLast);
    QAction* before = last == present.end() ? nullptr : *last;
    if (!present.isEmpty()) {
        auto* separator = new QAction(holder);
        separator->setSeparator(true);
        separator->setProperty("group", groupOf(action));
        holder->insertAction(before, separator);
    }
    holder->insertAction(before, action);
    // The first group of a menu has no separator of its own.
    if (before && !before->isSeparator()) {
        auto* separator = new QAction(holder);
        separator->setSeparator(true);
        separator->setProperty("group", groupOf(before));
        holder->insertAction(before, separator);
    }
}

void describe(QAction* action, const Entry& entry)
{
    action->setObjectName(entry.name);
    action->setProperty("group", QString::number(static_cast<int>(entry.menu)) + '/' + entry.group);
    action->setIconVisibleInMenu(false);
    if (!entry.text.isEmpty())
        action->setText(entry.text);
    if (!entry.shortcuts.isEmpty())
        action->setShortcuts(entry.shortcuts);
}

} // namespace

ActionBar::ActionBar(QMainWindow* window) : m_window(window)
{
    // Each tab has its own menus, which a desktop's single menu bar could not follow.
    window->menuBar()->setNativeMenuBar(false);
    window->setContextMenuPolicy(Qt::NoContextMenu);
    for (const auto& [menu, title] : {std::pair{Menu::File, QMenu::tr("&File")},
                                      {Menu::Edit, QMenu::tr("&Edit")},
                                      {Menu::View, QMenu::tr("&View")},
                                      {Menu::Diagram, QMenu::tr("&Diagram")},
                                      {Menu::Simulation, QMenu::tr("&Simulation")},
                                      {Menu::Analysis, QMenu::tr("&Analysis")},
                                      {Menu::Help, QMenu::tr("&Help")}}) {
        m_menus[menu] = window->menuBar()->addMenu(title);
        m_menus[menu]->menuAction()->setVisible(false);
    }
}

QAction* ActionBar::add(const Entry& entry, const std::function<void()>& act)
{
    auto* action = new QAction(m_window);
    QObject::connect(action, &QAction::triggered, m_window, act);
    return adopt(entry, action);
}

QAction* ActionBar::adopt(const Entry& entry, QAction* action)
{
    describe(action, entry);
    QMenu* menu = m_menus.at(entry.menu);
    menu->menuAction()->setVisible(true);
    place(menu, action);
    return action;
}

QMenu* ActionBar::addSubmenu(const Entry& entry)
{
    auto* submenu = new QMenu(m_window);
    adopt(entry, submenu->menuAction());
    return submenu;
}

QAction* ActionBar::addTo(QMenu* submenu, const Entry& entry, const std::function<void()>& act)
{
    QAction* action = submenu->addAction(entry.text, m_window, act);
    describe(action, entry);
    return action;
}

void ActionBar::addTool(QAction* action, const QString& help, bool labelled)
{
    if (!m_tools) {
        m_tools = m_window->addToolBar(QMenu::tr("Tools"));
        m_tools->setMovable(false);
        m_tools->setIconSize({20, 20});
    }
    action->setIcon(icon(action->objectName()));
    const QString tip = help.isEmpty() ? action->toolTip() : help;
    const QString keys = action->shortcut().toString(QKeySequence::NativeText);
    action->setToolTip(keys.isEmpty() ? tip : tip + " (" + keys + ')');
    place(m_tools, action);
    if (labelled)
        static_cast<QToolButton*>(m_tools->widgetForAction(action))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
}

void ActionBar::setCanvas(QWidget* canvas)
{
    m_canvas = canvas;
    canvas->setContextMenuPolicy(Qt::ActionsContextMenu);
}

void ActionBar::addToContextMenu(const QList<QAction*>& actions)
{
    for (QAction* action : actions)
        place(m_canvas, action);
}

QList<QMenu*> ActionBar::menus() const
{
    QList<QMenu*> all;
    for (const auto& [which, menu] : m_menus)
        all.append(menu);
    return all;
}

QWidget* ActionBar::takeBars()
{
    auto* bars = new QWidget;
    auto* column = new QVBoxLayout(bars);
    column->setContentsMargins({});
    column->setSpacing(0);
    column->addWidget(m_window->menuBar());
    column->addWidget(m_tools);
    return bars;
}

} // namespace understudy
