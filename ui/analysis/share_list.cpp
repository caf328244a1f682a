#include "ui/analysis/share_list.h"

#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QHeaderView>
#include <QPainter>
#include <QStyledItemDelegate>
#include <QToolButton>

namespace understudy {
namespace {

enum ShareColumn { NameColumn, BarColumn, PercentColumn, TimeColumn, ButtonColumn };

QString shareText(double share)
{
    return share >= 0.0005 ? QString::number(100 * share, 'f', 1) + " %" : QString("< 0.1 %");
}

class BarDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::paint(painter, option, index);
        QRectF bar(option.rect.left() + 4, option.rect.center().y() - 4, option.rect.width() - 8, 10);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(Qt::NoPen);
        painter->setBrush(theme().panel);
        painter->drawRoundedRect(bar, 2, 2);
        bar.setWidth(bar.width() * index.data(Qt::UserRole).toDouble());
        painter->setBrush(index.parent().isValid() ? theme().accent.lighter(135) : theme().accent);
        painter->drawRoundedRect(bar, 2, 2);
        painter->restore();
    }

    QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override
    {
        return {0, option.fontMetrics.height() + 12};
    }
};

} // namespace

ShareList::ShareList() : ResultList("shares", {tr("Block"), {}, tr("Share"), tr("Time"), {}})
{
    setItemDelegateForColumn(BarColumn, new BarDelegate(this));
    header()->setSectionResizeMode(NameColumn, QHeaderView::ResizeToContents);
    header()->setSectionResizeMode(BarColumn, QHeaderView::Stretch);
    header()->setSectionResizeMode(ButtonColumn, QHeaderView::Fixed);
    setColumnWidth(ButtonColumn, fontMetrics().horizontalAdvance(tr("Train")) + 56);
}

void ShareList::addShares(const std::vector<TimeShare>& shares, QTreeWidgetItem* parent)
{
    constexpr std::size_t mostRows = 200;
    const std::size_t shown = std::min(shares.size(), mostRows);
    for (const TimeShare& share : std::span(shares).first(shown)) {
        const QString time = (share.isMeasured ? "" : "≈ ") + siText(share.seconds, "s", share.isMeasured ? 3 : 2);
        QTreeWidgetItem* row = addRow(
            {toQt(share.block).section('/', -1), {}, shareText(share.share), share.share >= 0.0005 ? time : QString()},
            share.block, parent);
        row->setData(BarColumn, Qt::UserRole, share.share);
        addShares(share.parts, row);
        row->setExpanded(share.share > 0.5);
    }
    double rest = 0;
    for (const TimeShare& share : std::span(shares).subspan(shown))
        rest += share.share;
    if (shown < shares.size()) {
        addRow({tr("%L1 more").arg(shares.size() - shown), {}, shareText(rest)}, {}, parent)
            ->setData(BarColumn, Qt::UserRole, rest);
    }
}

void ShareList::setProfile(const Profile& profile, const std::function<bool(const std::string&)>& canTrain)
{
    clear();
    setRootIsDecorated(
        std::ranges::any_of(profile.blocks, [](const TimeShare& share) { return !share.parts.empty(); }));
    addShares(profile.blocks, nullptr);
    for (int row = 0; row < topLevelItemCount() && profile.blocks[row].share >= notableShare; ++row) {
        const std::string& block = profile.blocks[row].block;
        if (!canTrain(block))
            continue;
        auto* button = new QToolButton;
        button->setText(tr("Train"));
        button->setIcon(icon("train"));
        button->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);
        button->setToolTip(asRichText(tr("Learn a fast surrogate of %1").arg(toQt(block))));
        connect(button, &QToolButton::clicked, this, [this, block] { Q_EMIT trainWanted(block); });
        setItemWidget(topLevelItem(row), ButtonColumn, button);
    }
}

} // namespace understudy
