#pragma once

#include "ui/canvas/diagram_scene.h"
#include "ui/canvas/wiring_tool.h"

#include <QGraphicsView>

namespace understudy {

/// Dragged data of this kind is the name of a block type.
inline constexpr auto blockTypeMime = "application/x-understudy-block-type";

/// The way that an arrow key points, or a null point for any other key.
QPoint directionOfKey(int key);

/// Shows the diagram, and turns gestures into edits: one gesture is one undo step.
class Canvas : public QGraphicsView {
    Q_OBJECT

public:
    explicit Canvas(Document& document, QWidget* parent = nullptr);

    Document& document() const { return m_document; }
    DiagramScene& diagramScene() const { return *m_scene; }
    WiringTool& wiring() { return m_wiring; }

    /// Under the pointer, or without one beside the selected block or in view; never on top of a block.
    QPoint placeForNew() const;
    /// Marks the place for a new block, and asks which it shall be: see blockWanted().
    void wantBlock(const QString& typed = {});
    void forgetWantedBlock();
    /// Adds a block where one was wanted, or else in a free place in view.
    void addBlock(const std::string& type, const Fields& params = {});
    /// Opens the level of the block at `outer/inner`, selects the block and scrolls to it.
    void reveal(const std::string& path);
    /// Scrolls there, and zooms in if its text could not be read.
    void bringIntoView(const QRectF& area);
    void deleteSelection();
    void selectAll();
    void copy() const;
    void paste();
    void duplicate();
    /// Lays the whole diagram out afresh.
    void arrange();

    void zoomBy(double factor);
    /// It goes on fitting as the window changes size, until the user zooms, pans or edits.
    void zoomToFit();
    /// Zooms to fit, unless everything is in view.
    void keepInView();
    void setGridShown(bool shown);

    /// A line at the bottom that says what to do next, until the next click or edit.
    void setHint(const QString& hint);
    const QString& hint() const { return m_hint; }
    /// For when the user has turned to the keyboard: new things no longer go where the pointer was left.
    void forgetPointer() { m_pointer.reset(); }

Q_SIGNALS:
    void blockActivated(const std::string& block);
    void blockWanted(QPoint pixel, const QString& typed);
    /// By a double click on the selected note, wire or block name.
    void textWanted();
    void wireClicked(const understudy::Wire& wire);
    void pasteRefused();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void drawBackground(QPainter* painter, const QRectF& rect) override;
    void drawForeground(QPainter* painter, const QRectF& rect) override;

private:
    /// The left button is down on a block, a note or a wire.
    struct Grab {
        QPointF from;
        std::optional<Wire> wire;
        QList<QPoint> corners; ///< The wire's, as they were.
        Qt::KeyboardModifiers modifiers;
        bool dragged = false;
        std::string loose; ///< The one block on the move, if it has no wires and could be dropped into one.
        QPoint offset;
        std::vector<Wire> bent;
    };

    void hover(QPointF point);
    void dragSelection(QPointF point);
    void dragWire(QPointF point);
    void finishGrab(const Grab& grab);
    /// Returns whether there was one.
    bool cancelGesture();
    /// Lights up the wire that a block at `point` would be dropped into.
    void aimAtWire(std::optional<QPointF> point);

    void dropBlock(const std::string& type, QPointF point, const Fields& params = {});
    void insert(Diagram part, const QString& label, std::optional<QPointF> centre);
    void moveSelection(QPoint offset);
    Diagram selectedPart() const;
    QPoint freePlaceFrom(QPointF point, QPoint step) const;
    void zoomAbout(QPoint pixel, double factor);
    void panBy(QPoint pixels);
    void paintHint(QPainter& painter) const;

    Document& m_document;
    DiagramScene* m_scene;
    WiringTool m_wiring;
    std::optional<QPoint> m_pointer; ///< In pixels, while it is over the canvas.
    std::optional<QPoint> m_panFrom;
    std::optional<Grab> m_grab;
    std::optional<QPointF> m_wantedAt;
    std::optional<PortHandle> m_wantedFor; ///< The port whose wire ended where the block is wanted.
    QPolygon m_aimedWire;
    QString m_hint;
    bool m_fitting = false;
    bool m_gridShown = true;
};

} // namespace understudy
