#pragma once

#include "ui/canvas/diagram_scene.h"
#include "ui/canvas/wiring_tool.h"

#include <QGraphicsView>

class QSinglePointEvent;

namespace understudy {

/// Dragged data of this kind is the name of a block type.
inline constexpr auto blockTypeMime = "application/x-understudy-block-type";

/// Shows the diagram, and turns gestures into edits: one gesture is one undo step.
class Canvas : public QGraphicsView {
    Q_OBJECT

public:
    explicit Canvas(Document& document, QWidget* parent = nullptr);

    DiagramScene& diagramScene() const { return *m_scene; }

    /// Adds a block where the user last double-clicked, or else in a free place in view.
    void addBlock(const std::string& type, const Fields& params = {});
    /// Opens the level of the block at `outer/inner`, selects the block and scrolls to it.
    void reveal(const std::string& path);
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

Q_SIGNALS:
    void blockActivated(const std::string& block);
    void blockWanted();
    void pasteRefused();

protected:
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dragMoveEvent(QDragMoveEvent* event) override;
    void dragLeaveEvent(QDragLeaveEvent* event) override;
    void dropEvent(QDropEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void drawBackground(QPainter* painter, const QRectF& rect) override;
    void drawForeground(QPainter* painter, const QRectF& rect) override;

private:
    void dropBlock(const std::string& type, QPointF point, const Fields& params = {});
    void insert(Diagram part, const QString& label);
    void commitMoves();
    void zoomAbout(QPoint pixel, double factor);
    void panBy(QPoint pixels);
    QPointF scenePoint(const QSinglePointEvent* event) const;

    Document& m_document;
    DiagramScene* m_scene;
    WiringTool m_wiring;
    std::optional<QPoint> m_panFrom;
    std::optional<PortHandle> m_branchFrom; ///< Set while the button is down on a wire.
    std::optional<QPointF> m_wantedAt;
    bool m_fitting = false;
};

} // namespace understudy
