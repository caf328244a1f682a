#pragma once

#include "ui/canvas/block_figure.h"
#include "ui/canvas/wire_router.h"

#include <QGraphicsItem>

#include <set>

namespace understudy {

/// One end of a wire, or a place for one.
struct PortHandle {
    PortName name;
    bool isOutput = false;
    QPoint at;
};

class BlockItem final : public QGraphicsItem {
public:
    enum { Type = UserType + 1 };

    BlockItem(const Block& block, const BlockInfo& info);

    const Block& block() const { return m_block; }
    const BlockFigure& figure() const { return m_figure; }
    /// Whether it still looks as it would if it were made again, wherever it is.
    bool shows(const Block& block, const BlockInfo& info) const;
    std::vector<PortHandle> ports() const;

    void setWired(std::set<std::pair<std::string, bool>> ports);
    bool isWired(const PortHandle& port) const { return m_wired.contains({port.name.port, port.isOutput}); }
    /// Marks it with a run's error, or with an empty one takes the mark away.
    void setFault(const QString& fault);
    void setReading(const QString& text);
    void setHandedBack(bool handedBack);
    bool isFaulty() const { return !m_fault.isEmpty() || !m_info.problem.empty(); }

    int type() const override { return Type; }
    QRectF boundingRect() const override { return m_figure.bounds(); }
    QPainterPath shape() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

protected:
    QVariant itemChange(GraphicsItemChange change, const QVariant& value) override;

private:
    Block m_block;
    BlockInfo m_info;
    BlockFigure m_figure;
    QString m_fault;
    std::set<std::pair<std::string, bool>> m_wired;
};

class WireItem final : public QGraphicsItem {
public:
    enum { Type = UserType + 2 };

    WireItem(Wire wire, Route route);

    const Wire& wire() const { return m_wire; }
    const Route& route() const { return m_route; }

    int type() const override { return Type; }
    QRectF boundingRect() const override { return m_bounds; }
    QPainterPath shape() const override;
    void paint(QPainter* painter, const QStyleOptionGraphicsItem* option, QWidget* widget) override;

protected:
    QVariant itemChange(GraphicsItemChange change, const QVariant& value) override;

private:
    Wire m_wire;
    Route m_route;
    QRectF m_bounds;
};

} // namespace understudy
