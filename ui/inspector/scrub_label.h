#pragma once

#include <QLabel>

#include <optional>

namespace understudy {

/// A field's name. Dragging it sideways changes the field's number, by a hundredth of its size a pixel.
class ScrubLabel : public QLabel {
    Q_OBJECT

public:
    explicit ScrubLabel(const QString& name);

    /// What a drag would start from. Only a plain number can be dragged, with a suffix such as `p` or without.
    void setNumber(const QString& text);
    /// Said in the tool tip, before what dragging does.
    void setHint(const QString& hint) { m_hint = hint; }

Q_SIGNALS:
    void began();
    void scrubbed(const QString& text);
    /// Escape was pressed. ended() follows.
    void abandoned();
    void ended();
    void clicked();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    bool event(QEvent* event) override;

private:
    void end();

    QString m_hint;
    std::optional<double> m_number;
    QString m_suffix;
    std::optional<double> m_lastX; ///< Set while the button is down.
    bool m_dragging = false;
    double m_size = 1; ///< Of the number when the drag began.
};

} // namespace understudy
