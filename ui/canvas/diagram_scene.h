#pragma once

#include "ui/canvas/canvas_items.h"
#include "ui/document/edits.h"

#include <QGraphicsScene>

namespace understudy {

class Document;

/// Keeps an item for each of the document's blocks and wires, and routes again only the wires that a change touches.
class DiagramScene : public QGraphicsScene {
public:
    explicit DiagramScene(Document& document, QObject* parent = nullptr);

    /// Null if there is none.
    BlockItem* blockItem(const std::string& name) const;
    /// The block at a path such as `outer/inner`, or the subsystem that holds it. Null if there is none.
    BlockItem* holderOf(const std::string& path) const;
    std::optional<PortHandle> findPort(const PortName& name, bool isOutput) const;
    /// The nearest port within reach of the pointer.
    std::optional<PortHandle> portAt(QPointF point) const;
    BlockItem* blockAt(QPointF point) const;
    WireItem* wireAt(QPointF point) const;

    edits::Names selectedBlocks() const;
    std::vector<Wire> selectedWires() const;
    void select(const edits::Names& blocks);
    /// Marks one block with a run's error, until the next edit or call.
    void markFault(const std::string& path, const QString& fault);

    /// Makes the wires follow items that are being dragged, before the document knows.
    void followItems();

private:
    struct Placed {
        BlockItem* item = nullptr;
        QRect body; ///< As the router knows them.
        QRect caption;
    };
    /// The wires from one output.
    struct Net {
        std::vector<Wire> wires;
        QPoint output;
        std::vector<QPoint> inputs;
        std::vector<Route> routes;
        std::vector<WireItem*> items;
        QRect bounds;
    };
    using Nets = std::map<std::pair<std::string, std::string>, Net>;

    void followDocument();
    void followBlocks(std::vector<QRect>& disturbed);
    void followWires();
    void moveObstacle(Placed& placed, QRect body, QRect caption, std::vector<QRect>& disturbed);
    void reroute(std::vector<QRect> disturbed);
    void release(Net& net);
    void route(Net& net);

    Document& m_document;
    std::map<std::string, Placed> m_blocks;
    Nets m_nets;
    WireRouter m_router;
    std::string m_faulty;
};

} // namespace understudy
