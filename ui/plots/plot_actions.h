#pragma once

#include <QHash>
#include <QObject>

#include <filesystem>
#include <functional>

class QAction;
class QMenu;
class QToolButton;

namespace understudy {

class PlotModel;
class PlotWidget;

/// A plot's commands, with the strip of tools and the menu that offer them.
class PlotActions : public QObject {
public:
    explicit PlotActions(PlotWidget& widget);

    /// Follows the plot's model and size.
    void refresh();
    double stripWidth() const { return m_stripWidth; }
    bool dragPans() const;
    /// Both take a point of the plot.
    void popUp(QPoint at);
    void popUpCurves(QPoint at);
    /// Returns whether the key is a command's.
    bool triggerKey(int key);
    void showAll();
    /// Brings out the cursors if need be.
    void placeCursor(std::size_t cursor, double x);

private:
    using FileJob = std::function<void(const std::filesystem::path&)>;

    QAction* add(const char* name, const QString& text, const std::function<void()>& act);
    QAction* addToggle(const char* name, const QString& text, const std::function<void(PlotModel&, bool)>& set);
    void addTool(QAction* action, const QString& iconName, const QString& tip, Qt::Key key);
    void addViewActions();
    void addFileActions();
    QMenu* newMenu() const;
    void fillCurves(QMenu& menu);
    void fillAcross(QMenu& menu);
    /// Asks for a file to write if `suffix` is given, or else for a table to read, and reports the job's Error.
    void withFile(const QString& title, const QString& suffix, const FileJob& job);

    PlotWidget& m_widget;
    QAction* m_showAll = nullptr;
    QAction* m_pan = nullptr;
    QAction* m_cursors = nullptr;
    QAction* m_spectrum = nullptr;
    QAction* m_logX = nullptr;
    QAction* m_logY = nullptr;
    QAction* m_keepRun = nullptr;
    QAction* m_overlayFile = nullptr;
    QList<QAction*> m_exports;
    QHash<int, QAction*> m_keys;
    QList<QToolButton*> m_strip;
    double m_stripWidth = 0;
};

} // namespace understudy
