#include "ui/selector/timeline.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/selector/selector_words.h"

#include <QHeaderView>
#include <QMouseEvent>
#include <QPainter>
#include <QStyledItemDelegate>

#include <map>

namespace understudy {
namespace {

enum TimelineColumn { SystemColumn, ClassColumn, BarColumn, SwitchesColumn };

QRectF barIn(const QRectF& cell)
{
    return cell.adjusted(8, 4, -4, -4);
}

class LaneDelegate : public QStyledItemDelegate {
public:
    explicit LaneDelegate(Timeline& timeline) : QStyledItemDelegate(&timeline), m_timeline(timeline) {}

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::paint(painter, option, index);
        const Timeline::Lane& lane = m_timeline.lane(index.row());
        const QRectF bar = barIn(option.rect);
        const auto stretchOf = [&](std::size_t k) {
            const auto pixelOf = [&](double time) {
                return bar.left() + bar.width() * m_timeline.span().shareOf(time);
            };
            const double left = pixelOf(lane[k].time);
            const double right = k + 1 < lane.size() ? pixelOf(lane[k + 1].time) : bar.right();
            return QRectF(left, bar.top(), std::max(right - left, 1.0), bar.height());
        };
        painter->save();
        for (std::size_t k = 0; k < lane.size(); ++k) {
            const QRectF stretch = stretchOf(k);
            QColor colour = Theme::series(lane[k].method);
            colour.setAlphaF(0.3F);
            painter->fillRect(stretch, theme().paper);
            painter->fillRect(stretch, colour);
            painter->fillRect(stretch.adjusted(0, stretch.height() - 3, 0, 0), Theme::series(lane[k].method));
            const QString name = methodTitle(lane[k].problemClass, lane[k].method);
            painter->setPen(theme().ink);
            if (option.fontMetrics.horizontalAdvance(name) + 10 < stretch.width())
                painter->drawText(stretch.adjusted(6, 0, 0, -3), Qt::AlignVCenter, name);
        }
        if (index.row() == m_timeline.currentIndex().row() && lane.size() > 1) {
            painter->setPen(QPen(theme().ink, 1));
            painter->drawRect(stretchOf(m_timeline.marked()));
        }
        painter->restore();
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override
    {
        return {0, option.fontMetrics.height() + 16};
    }

private:
    const Timeline& m_timeline;
};

} // namespace

Timeline::Timeline() : ResultList("timeline", {tr("System"), tr("Problem"), {}, tr("Switches")})
{
    setItemDelegateForColumn(BarColumn, new LaneDelegate(*this));
    header()->setSectionResizeMode(SystemColumn, QHeaderView::Interactive);
    header()->setSectionResizeMode(BarColumn, QHeaderView::Stretch);
    setColumnWidth(SystemColumn, 36 * fontMetrics().averageCharWidth());
    headerItem()->setTextAlignment(ClassColumn, Qt::AlignLeft | Qt::AlignVCenter);
    headerItem()->setTextAlignment(BarColumn, Qt::AlignCenter);
}

void Timeline::setRun(const DecisionLog& log, Range span)
{
    clear();
    m_span = span;
    m_marked = 0;
    // Each class comes before those whose problems arise from it.
    constexpr std::array<int, problemClasses.size()> places{2, 1, 0, 3};
    std::map<std::pair<int, std::string>, Lane> lanes;
    for (const Decision& decision : log.decisions)
        lanes[{places[static_cast<int>(decision.problemClass)], decision.system}].push_back(decision);
    m_lanes.clear();
    for (auto& entry : lanes) {
        Lane& lane = m_lanes.emplace_back(std::move(entry.second));
        std::ranges::stable_sort(lane, {}, &Decision::time);
        // A solver that is taken up again repeats its choice.
        const auto isRepeat = [](const Decision& a, const Decision& b) { return a.method == b.method; };
        lane.erase(std::unique(lane.begin(), lane.end(), isRepeat), lane.end());
        const QString system = sentence(lane[0].system);
        QTreeWidgetItem* row = addRow({system, classTitle(lane[0].problemClass), {}, QString::number(lane.size() - 1)});
        row->setTextAlignment(ClassColumn, Qt::AlignLeft | Qt::AlignVCenter);
        row->setToolTip(SystemColumn, asRichText(system));
    }
    headerItem()->setText(BarColumn, tr("Method from %1 to %2").arg(siText(span.low, "s"), siText(span.high, "s")));
    setCurrentItem(topLevelItem(0));
}

void Timeline::mark(int decision)
{
    m_marked = decision;
    viewport()->update();
}

void Timeline::mousePressEvent(QMouseEvent* event)
{
    ResultList::mousePressEvent(event);
    const QModelIndex index = indexAt(event->pos());
    if (index.column() != BarColumn)
        return;
    const QRectF bar = barIn(visualRect(index));
    const Lane& clicked = lane(index.row());
    const double time = m_span.at((event->position().x() - bar.left()) / bar.width());
    const auto after = std::ranges::upper_bound(clicked, time, {}, &Decision::time) - clicked.begin();
    Q_EMIT decisionClicked(std::max(static_cast<int>(after) - 1, 0));
}

} // namespace understudy
