#pragma once

#include "ui/canvas/canvas_items.h"

#include <QObject>

namespace understudy {

class Canvas;

/// Selects and wires without a mouse. The canvas's hint says which keys apply.
class KeyboardTool : public QObject {
    Q_OBJECT

public:
    explicit KeyboardTool(Canvas& canvas);

    /// Asks for an output, unless the selected block has just one, and then for an input.
    void beginWire();
    /// Goes through the wires of the block that was selected, one at a time.
    void selectNextWire();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void selectTowards(QPoint direction, bool adding);
    /// Whether the user is choosing a port. A click or an edit ends that.
    bool isPicking() const;
    void pick(int key);
    void offer(bool outputs, QPoint near);
    void showChoice();

    Canvas& m_canvas;
    std::string m_block; ///< Where the keyboard last was.
    std::optional<PortHandle> m_output;
    std::vector<PortHandle> m_ports; ///< What there is to choose from, the likeliest first.
    std::size_t m_chosen = 0;
};

} // namespace understudy
