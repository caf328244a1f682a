#include "ui/main_window.h"

#include "ui/analysis/analysis_view.h"
#include "ui/canvas/canvas.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/inspector/inspector.h"
#include "ui/palette/palette.h"
#include "ui/training/data_dialog.h"
#include "ui/training/data_page.h"

#include <QFileDialog>
#include <QLabel>
#include <QMenuBar>
#include <QToolBar>
#include <QToolButton>

namespace understudy {
namespace {

constexpr double zoomStep = 1.25;

QAction* addEntry(QMenu* menu, const QString& name, const QString& text, const QKeySequence& shortcut,
                  const std::function<void()>& act)
{
    QAction* action = menu->addAction(text, shortcut, menu, act);
    action->setObjectName(name);
    return action;
}

/// Its icon is the one of its name. With a `help` text, the button shows its label too.
void addTool(QToolBar* bar, QAction* action, const QString& help = {})
{
    action->setIcon(icon(action->objectName()));
    const QString tip = help.isEmpty() ? action->toolTip() : help;
    action->setToolTip(tip + " (" + action->shortcut().toString(QKeySequence::NativeText) + ')');
    bar->addAction(action);
    if (!help.isEmpty())
        static_cast<QToolButton*>(bar->widgetForAction(action))->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
}

} // namespace

void MainWindow::addFileActions(QToolBar* bar)
{
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    addTool(bar, addEntry(menu, "new", tr("&New"), QKeySequence::New, [this] { m_files.startNew(); }));
    addTool(bar, addEntry(menu, "open", tr("&Open…"), QKeySequence::Open, [this] { m_files.chooseAndOpen(); }));
    QMenu* recent = menu->addMenu(tr("Open &Recent"));
    connect(menu, &QMenu::aboutToShow, this, [this, recent] {
        recent->clear();
        for (const QString& file : FileActions::recentFiles())
            recent->addAction(QString(file).replace('&', "&&"), this, [this, file] { open(file.toStdString()); });
        recent->setEnabled(!recent->isEmpty());
    });
    QMenu* examples = menu->addMenu(tr("Open &Example"));
    for (const QFileInfo& file : QDir(":/examples").entryInfoList()) {
        const QString title = sentence(file.baseName().replace('_', ' ').replace("dc ", "DC ").toStdString());
        addEntry(examples, file.baseName(), title, {}, [this, file] { m_files.openExample(file.filePath()); });
    }
    menu->addSeparator();
    addTool(bar, addEntry(menu, "save", tr("&Save"), QKeySequence::Save, [this] { m_files.save(); }));
    addEntry(menu, "saveAs", tr("Save &As…"), tr("Ctrl+Shift+S"), [this] { m_files.saveAs(); });
    menu->addSeparator();
    addEntry(menu, "quit", tr("&Quit"), tr("Ctrl+Q"), [this] { close(); });
    bar->addSeparator();
}

void MainWindow::addEditActions(QToolBar* bar)
{
    QMenu* menu = menuBar()->addMenu(tr("&Edit"));
    QAction* undo = m_document.undoStack().createUndoAction(menu);
    undo->setObjectName("undo");
    undo->setShortcuts(QKeySequence::Undo);
    QAction* redo = m_document.undoStack().createRedoAction(menu);
    redo->setObjectName("redo");
    redo->setShortcuts({tr("Ctrl+Shift+Z"), tr("Ctrl+Y")});
    menu->addActions({undo, redo});
    addTool(bar, undo);
    addTool(bar, redo);
    bar->addSeparator();
    menu->addSeparator();

    QAction* cut = addEntry(menu, "cut", tr("Cu&t"), QKeySequence::Cut, [this] {
        m_canvas->copy();
        m_canvas->deleteSelection();
    });
    QAction* copy = addEntry(menu, "copy", tr("&Copy"), QKeySequence::Copy, [this] { m_canvas->copy(); });
    QAction* paste = addEntry(menu, "paste", tr("&Paste"), QKeySequence::Paste, [this] { m_canvas->paste(); });
    QAction* duplicate = addEntry(menu, "duplicate", tr("D&uplicate"), tr("Ctrl+D"), [this] { m_canvas->duplicate(); });
    QAction* remove = addEntry(menu, "delete", tr("&Delete"), {}, [this] { m_canvas->deleteSelection(); });
    remove->setShortcuts({Qt::Key_Delete, Qt::Key_Backspace});
    m_selectionActions = {cut, copy, duplicate, remove};
    m_canvas->setContextMenuPolicy(Qt::ActionsContextMenu);
    m_canvas->addActions({cut, copy, paste, duplicate, remove, menu->addSeparator()});
    addEntry(menu, "selectAll", tr("Select &All"), QKeySequence::SelectAll, [this] { m_canvas->selectAll(); });
    addEntry(menu, "addBlock", tr("Add &Block…"), tr("Ctrl+K"), [this] { m_palette->beginSearch(); });
    addTool(bar, addEntry(menu, "arrange", tr("A&rrange Blocks"), tr("Ctrl+L"), [this] { m_canvas->arrange(); }));
}

void MainWindow::addViewActions(QToolBar* bar)
{
    QMenu* menu = menuBar()->addMenu(tr("&View"));
    addEntry(menu, "zoomIn", tr("Zoom &In"), {}, [this] {
        m_canvas->zoomBy(zoomStep);
    })->setShortcuts({tr("Ctrl++"), tr("Ctrl+=")});
    addEntry(menu, "zoomOut", tr("Zoom &Out"), QKeySequence::ZoomOut, [this] { m_canvas->zoomBy(1 / zoomStep); });
    addTool(bar, addEntry(menu, "fit", tr("Zoom to &Fit"), tr("Ctrl+0"), [this] { m_canvas->zoomToFit(); }));
    bar->addSeparator();
}

void MainWindow::addSimulationActions(QToolBar* bar)
{
    QMenu* menu = menuBar()->addMenu(tr("&Simulation"));
    m_runAction = addEntry(menu, "run", tr("&Run"), Qt::Key_F5, [this] { run(); });
    m_stopAction = addEntry(menu, "stop", tr("&Stop"), tr("Shift+F5"), [this] {
        BackgroundJob& analysis = m_analysis->job();
        (m_run.isRunning() ? m_run : analysis.isRunning() ? analysis : m_trainer.job()).cancel();
    });
    addEntry(menu, "inputTable", tr("&Input Table…"), {}, [this] {
        const QString file =
            QFileDialog::getOpenFileName(this, tr("Table for the Inports"), toQt(m_inputTable), tableFilter());
        if (file.isEmpty())
            return;
        m_inputTable = file.toStdString();
        m_status->setText(tr("The Inports read %1").arg(file));
    });
    menu->addSeparator();
    m_trainAction = addEntry(menu, "train", tr("&Train"), tr("Ctrl+T"), [this] { train({.block = selectedBlock()}); });
    m_advancedAction =
        addEntry(menu, "trainAdvanced", tr("&Advanced Training…"), tr("Ctrl+Shift+T"), [this] { askHowToTrain(); });
    m_swapAction = addEntry(menu, "swap", {}, tr("Ctrl+E"), [this] { m_trainer.swap(selectedBlock()); });
    m_compareAction =
        addEntry(menu, "compare", tr("&Compare"), Qt::Key_F6, [this] { m_trainer.compare(prepareJob()); });
    menu->addSeparator();
    m_trainDataAction =
        addEntry(menu, "trainFromData", tr("Train from &Data…"), tr("Ctrl+M"), [this] { dataPage().askWhatToLearn(); });
    m_compareDataAction =
        addEntry(menu, "compareWithData", tr("Compare &with Data…"), tr("Shift+F6"), [this] { compareWithData(); });
    m_canvas->addActions({m_trainAction, m_advancedAction, m_swapAction});

    addTool(bar, m_runAction, tr("Run the diagram"));
    addTool(bar, m_stopAction, tr("Stop what is running"));
    bar->addSeparator();
    addTool(bar, m_trainAction, tr("Learn a fast surrogate of the selected block"));
    addTool(bar, m_swapAction, tr("Choose whether the selected block or its surrogate runs"));
    addTool(bar, m_compareAction, tr("Run the whole diagram with its real blocks and with its surrogates"));
}

void MainWindow::addAnalysisActions(QToolBar* bar)
{
    QMenu* menu = menuBar()->addMenu(tr("&Analysis"));
    const auto add = [&](const char* name, const QString& text, Qt::Key key, Analysis analysis, const QString& help) {
        addTool(bar, addEntry(menu, name, text, key, [this, analysis] { analyse(analysis); }), help);
    };
    bar->addSeparator();
    add("profile", tr("&Time Shares"), Qt::Key_F7, Analysis::TimeShares, tr("Find the blocks that take the time"));
    add("steady", tr("&Steady State"), Qt::Key_F8, Analysis::SteadyState, tr("Find where the diagram comes to rest"));
    add("linearise", tr("&Linearise"), Qt::Key_F9, Analysis::Linear,
        tr("Poles, and a Bode plot from Inports to Outports"));
}

} // namespace understudy
