#pragma once

#include "ui/canvas/layout_edits.h"
#include "ui/canvas/wire_layer.h"

#include <QGraphicsScene>

namespace understudy {

class Document;

/// Keeps an item for each block, wire and note of the document's open level.
class DiagramScene : public QGraphicsScene {
public:
    explicit DiagramScene(Document& document, QObject* parent = nullptr);

    /// Null if there is none.
    BlockItem* blockItem(const std::string& name) const;
    /// The block at a path such as `outer/inner`, or the subsystem that holds it. Null if there is none.
    BlockItem* holderOf(const std::string& path) const;
    std::vector<BlockItem*> blockItems() const;
    /// In the order of Diagram::notes.
    std::vector<NoteItem*> noteItems() const;
    const WireLayer& wires() const { return m_wires; }
    std::optional<PortHandle> findPort(const PortName& name, bool isOutput) const;
    /// The nearest port within reach of the pointer.
    std::optional<PortHandle> portAt(QPointF point) const;
    BlockItem* blockAt(QPointF point) const;
    WireItem* wireAt(QPointF point) const;
    /// The nearest wire that a block with its centre there would lie on.
    WireItem* wireNear(QPointF point) const;
    /// The topmost block, wire or note.
    QGraphicsItem* itemUnder(QPointF point) const;

    edits::Names selectedBlocks() const;
    std::vector<Wire> selectedWires() const;
    edits::Notes selectedNotes() const;
    void select(const edits::Names& blocks, const edits::Notes& notes = {});
    void selectOnly(const std::vector<QGraphicsItem*>& chosen);
    /// Marks one block with a run's error, until the next edit or call.
    void markFault(const std::string& path, const QString& fault);
    /// For the open level.
    void setProbeMarks(std::vector<ProbeMark> marks);
    const std::vector<ProbeMark>& probeMarks() const { return m_probes; }

    // These run ahead of the document during a gesture. followDocument() ends it.
    /// Shows the selected blocks and notes this far from where they were. `overWires` keeps wires from making way.
    void previewMove(QPoint offset, bool overWires = false);
    void previewBends(const std::vector<Wire>& wires);
    bool isAhead() const { return m_ahead; }
    void followDocument();
    /// Routes every wire as it would be if the file were opened now.
    void rerouteAll();

    /// Boxes and lines alone, for a large diagram seen from afar.
    void paintOverview(QPainter& painter) const;
    void paintProbeMarks(QPainter& painter) const;

private:
    template <typename Item>
    struct Placed {
        Item* item = nullptr;
        WireLayer::Obstacle obstacle;
    };
    struct Move {
        edits::Names blocks;
        QList<QGraphicsItem*> items;
        bool towsWires = false;
        QPoint offset;
    };

    void followBlocks();
    void followNotes();
    void followWires();
    void reroute();

    Document& m_document;
    std::map<std::string, Placed<BlockItem>> m_blocks;
    std::vector<Placed<NoteItem>> m_notes;
    WireLayer m_wires;
    std::optional<Move> m_move;
    bool m_ahead = false;
    std::string m_faulty;
    std::vector<ProbeMark> m_probes;
};

} // namespace understudy
