#pragma once

#include "ui/document/opener.h"

#include <QWidget>

class QStackedWidget;
class QTabBar;

namespace understudy {

class ActionBar;
class FileActions;
class MainWindow;
class Registry;

/// A window: editors in tabs, below the menus and tools of the current one. With no editor it shows the start page.
class Shell : public QWidget, public Opener {
    Q_OBJECT

public:
    explicit Shell(const Registry& registry);
    ~Shell() override;

    void startNew() override;
    /// If a tab of any window has the file already, that comes to the front.
    bool open(const std::filesystem::path& file) override;
    void openExample(const ExampleDiagram& example) override;
    /// Opens a tab for each piece of unsaved work that a killed program left.
    void recover();
    void showStartPage();

    /// In the order of their tabs.
    QList<MainWindow*> editors() const;
    /// Null on the start page.
    MainWindow* currentEditor() const;

protected:
    void showEvent(QShowEvent* event) override;
    void closeEvent(QCloseEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Tab {
        QWidget* page;
        QWidget* bars;
    };

    /// Makes an editor, and gives it a tab if `fill` succeeds. It takes the place of a current tab that is empty.
    bool addEditor(const std::function<bool(FileActions&)>& fill);
    void addTab(QWidget* page, ActionBar& actions);
    void addTabActions(ActionBar& actions);
    void showTab(int index);
    void bringForward(const QWidget* page);
    bool mayClose(QWidget* page);
    void closeTab(int index);
    void removeTab(int index);
    void updateTitles();

    const Registry& m_registry;
    QStackedWidget* m_bars;
    QTabBar* m_strip;
    QStackedWidget* m_pages;
    QList<Tab> m_tabs; ///< In the strip's order.
    int m_untitled = 0;
};

} // namespace understudy
