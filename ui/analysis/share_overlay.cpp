#include "ui/analysis/share_overlay.h"

#include "ui/analysis/share_list.h"
#include "ui/canvas/canvas.h"
#include "ui/common/theme.h"
#include "ui/document/document.h"
#include "ui/training/trainer.h"

#include <QMouseEvent>
#include <QPainter>

namespace understudy {
namespace {

class Badge : public QGraphicsObject {
public:
    Badge(QString text, QGraphicsItem* block) : QGraphicsObject(block), m_text(std::move(text))
    {
        m_font.setPixelSize(10);
        m_font.setBold(true);
        m_width = QFontMetricsF(m_font).horizontalAdvance(m_text) + 14;
        setPos(block->shape().boundingRect().topRight() + QPointF(8, -4));
    }

    QRectF boundingRect() const override { return {-m_width, -8, m_width, 16}; }
    QPainterPath shape() const override { return {}; } // Clicks go to the block.

    void paint(QPainter* painter, const QStyleOptionGraphicsItem* /*option*/, QWidget* /*widget*/) override
    {
        painter->setPen(Qt::NoPen);
        painter->setBrush(theme().accent);
        painter->drawRoundedRect(boundingRect(), 8, 8);
        painter->setFont(m_font);
        painter->setPen(theme().paper);
        painter->drawText(boundingRect(), Qt::AlignCenter, m_text);
    }

private:
    QString m_text;
    QFont m_font;
    double m_width = 0;
};

} // namespace

ShareOverlay::ShareOverlay(Document& document, Canvas& canvas, const Trainer& trainer)
    : QObject(&canvas), m_document(document), m_canvas(canvas), m_trainer(trainer)
{
    for (const auto signal : {&Document::changed, &Document::levelChanged, &Document::replaced})
        connect(&document, signal, this, &ShareOverlay::refresh);
    canvas.viewport()->installEventFilter(this);
}

void ShareOverlay::setShares(std::vector<TimeShare> shares, const std::optional<Diagram>& profiled)
{
    m_shares = std::move(shares);
    m_profiled = profiled;
    refresh();
}

void ShareOverlay::refresh()
{
    for (const QPointer<QGraphicsObject>& badge : std::exchange(m_badges, {}))
        delete badge.data();
    if (m_shares.empty() || !m_profiled || !runAlike(*m_profiled, m_document.diagram()))
        return;
    std::span<const TimeShare> shares = m_shares;
    for (LevelPath path; const std::string& name : m_document.path()) {
        path.push_back(name);
        const auto holder = std::ranges::find(shares, pathText(path), &TimeShare::block);
        shares = holder == shares.end() ? std::span<const TimeShare>() : holder->parts;
    }
    for (const TimeShare& share : shares) {
        BlockItem* block = m_canvas.diagramScene().holderOf(share.block);
        if (!block || share.share < 0.005)
            continue;
        const bool isOffered = !m_offer && share.share >= notableShare && m_trainer.canTrain(share.block);
        const QString text = QString("%1 %").arg(qRound(100 * share.share));
        m_badges.emplace_back(new Badge(isOffered ? tr("%1  ·  Train").arg(text) : text, block));
        if (isOffered) {
            m_offer = m_badges.back();
            m_offered = share.block;
        }
    }
}

bool ShareOverlay::eventFilter(QObject* /*watched*/, QEvent* event)
{
    if (!m_offer || event->type() != QEvent::MouseButtonPress)
        return false;
    const auto* press = static_cast<QMouseEvent*>(event);
    if (press->button() != Qt::LeftButton || !m_offer->sceneBoundingRect().contains(m_canvas.mapToScene(press->pos())))
        return false;
    Q_EMIT trainWanted(std::string(m_offered));
    return true;
}

} // namespace understudy
