#pragma once

#include "ui/canvas/layout_edits.h"

#include <QObject>

class QAction;

namespace understudy {

class ActionBar;
class Canvas;
class InPlaceEditor;
class SearchPopup;

/// The commands that work on a canvas, with their menu entries: adding, naming, turning, aligning, finding, exporting.
class CanvasTools : public QObject {
    Q_OBJECT

public:
    CanvasTools(Canvas& canvas, ActionBar& actions);

    /// Keeps a name or a note that is being typed.
    void commit();

Q_SIGNALS:
    void renamed(const std::string& from, const std::string& to);
    void failed(const QString& message);
    void exported(const QString& file);

private:
    void addTextActions(ActionBar& actions);
    void addTurnActions(ActionBar& actions);
    void addAlignActions(ActionBar& actions);
    void addViewActions(ActionBar& actions);
    /// Enables the action only while at least so many blocks are selected.
    QAction* needing(std::size_t blocks, QAction* action);
    void enableActions();

    void offerBlocks(QPoint pixel, const QString& typed);
    void find();
    void shiftSelection(const QString& label, const std::function<edits::Shifts(const edits::Bodies&)>& plan);
    void exportAs(const QString& suffix, const QString& filter);

    Canvas& m_canvas;
    InPlaceEditor* m_editor;
    SearchPopup* m_popup;
    std::vector<std::pair<std::size_t, QAction*>> m_blockActions;
    QAction* m_rename = nullptr;
};

} // namespace understudy
