#pragma once

#include <QPlainTextEdit>

#include <functional>

namespace understudy {

class Canvas;

/// Edits a block's name, a signal's name or a note where it stands on the canvas. Leaving it keeps what was typed.
class InPlaceEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    explicit InPlaceEditor(Canvas& canvas);

    /// Does nothing unless one block, one note or wires of one signal are selected.
    void editSelection();
    void addNote();
    /// Keeps what has been typed, if it is open and that is allowed.
    void commit();

Q_SIGNALS:
    void renamed(const std::string& from, const std::string& to);

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void focusOutEvent(QFocusEvent* event) override;

private:
    /// Throws Error if the text is not allowed.
    using Apply = std::function<void(const std::string&)>;

    void editName(const std::string& block);
    void editSignal(const class WireItem& wire);
    void editNote(std::size_t note);
    void open(const QRect& box, const std::string& text, bool isNote, Apply apply);
    void fitText();
    bool tryToApply();
    void dismiss();

    Canvas& m_canvas;
    Apply m_apply; ///< Empty while it is closed.
    QRect m_box;   ///< What it covers, in the scene.
    bool m_isNote = false;
};

} // namespace understudy
