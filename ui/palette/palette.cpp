#include "ui/palette/palette.h"

#include "ui/canvas/canvas.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QCoreApplication>
#include <QKeyEvent>
#include <QLineEdit>
#include <QMimeData>
#include <QPainter>
#include <QTreeWidget>
#include <QVBoxLayout>

namespace understudy {
namespace {

constexpr QSize iconSize(32, 22);
constexpr int descriptionRole = Qt::UserRole;

class TypeTree : public QTreeWidget {
protected:
    QStringList mimeTypes() const override { return {blockTypeMime}; }

    QMimeData* mimeData(const QList<QTreeWidgetItem*>& items) const override
    {
        auto* mime = new QMimeData;
        mime->setData(blockTypeMime, items.front()->text(0).toUtf8());
        return mime;
    }
};

QIcon iconOf(const BlockType& type, const Registry& registry, double scale)
{
    Diagram sample;
    edits::addBlock(sample, type, {});
    QPixmap pixmap(iconSize * scale);
    pixmap.setDevicePixelRatio(scale);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    BlockFigure(sample.blocks[0], describeBlock(sample.blocks[0], {}, {}, registry)).paintIcon(painter, {{}, iconSize});
    painter.end();
    QIcon result(pixmap);
    result.addPixmap(pixmap, QIcon::Selected);
    return result;
}

/// 0 if the type does not match at all. `tf` finds TransferFunction.
int matchScore(const QString& query, const QString& name, const QString& description)
{
    const QString letters = QString(query).remove(' ');
    if (name.compare(letters, Qt::CaseInsensitive) == 0)
        return 5;
    if (name.startsWith(letters, Qt::CaseInsensitive))
        return 4;
    if (initials(name.toStdString()).startsWith(letters, Qt::CaseInsensitive))
        return 3;
    if (name.contains(letters, Qt::CaseInsensitive))
        return 2;
    return description.contains(' ' + query, Qt::CaseInsensitive) ? 1 : 0;
}

} // namespace

Palette::Palette(const Registry& registry, QWidget* parent)
    : QWidget(parent), m_search(new QLineEdit), m_tree(new TypeTree)
{
    m_search->setPlaceholderText(tr("Search blocks"));
    m_search->setClearButtonEnabled(true);
    m_search->addAction(icon("search"), QLineEdit::LeadingPosition);
    m_search->installEventFilter(this);
    m_tree->setHeaderHidden(true);
    m_tree->setIndentation(0);
    m_tree->setIconSize(iconSize);
    m_tree->setDragDropMode(QAbstractItemView::DragOnly);
    m_tree->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
    m_tree->setItemsExpandable(false);

    QTreeWidgetItem* family = nullptr;
    QFont heading = font();
    heading.setBold(true);
    for (const BlockType& type : registry.types()) {
        if (!family || family->text(0) != toQt(type.family)) {
            family = new QTreeWidgetItem(m_tree, {toQt(type.family)});
            family->setFlags(Qt::ItemIsEnabled);
            family->setFont(0, heading);
            family->setSizeHint(0, {0, 2 * fontMetrics().height()});
        }
        auto* item = new QTreeWidgetItem(family, {toQt(type.name)});
        item->setIcon(0, iconOf(type, registry, devicePixelRatioF()));
        item->setToolTip(0, asRichText(toQt(type.summary)));
        item->setData(0, descriptionRole, toQt(' ' + type.family + ' ' + type.summary));
    }
    m_tree->expandAll();

    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(8, 8, 8, 0);
    column->setSpacing(2);
    column->addWidget(m_search);
    column->addWidget(m_tree);
    connect(m_search, &QLineEdit::textChanged, this, &Palette::filter);
    connect(m_search, &QLineEdit::returnPressed, this, &Palette::chooseCurrent);
    connect(m_tree, &QTreeWidget::itemActivated, this, &Palette::chooseCurrent);
}

std::string Palette::currentType() const
{
    const QTreeWidgetItem* item = m_tree->currentItem();
    return item ? item->text(0).toStdString() : std::string();
}

void Palette::beginSearch()
{
    m_search->setFocus();
    m_search->selectAll();
}

bool Palette::eventFilter(QObject* watched, QEvent* event)
{
    const int key = event->type() == QEvent::KeyPress ? static_cast<QKeyEvent*>(event)->key() : 0;
    if (key == Qt::Key_Up || key == Qt::Key_Down)
        return QCoreApplication::sendEvent(m_tree, event);
    if (key == Qt::Key_Escape)
        m_search->clear();
    return QWidget::eventFilter(watched, event);
}

void Palette::filter(const QString& query)
{
    QTreeWidgetItem* best = nullptr;
    int bestScore = 0;
    for (int f = 0; f < m_tree->topLevelItemCount(); ++f) {
        QTreeWidgetItem* family = m_tree->topLevelItem(f);
        bool any = false;
        for (int i = 0; i < family->childCount(); ++i) {
            QTreeWidgetItem* item = family->child(i);
            const int score = matchScore(query.trimmed(), item->text(0), item->data(0, descriptionRole).toString());
            item->setHidden(score == 0);
            any = any || score > 0;
            if (score > bestScore)
                std::tie(best, bestScore) = std::pair(item, score);
        }
        family->setHidden(!any);
    }
    m_tree->setCurrentItem(query.isEmpty() ? nullptr : best);
}

void Palette::chooseCurrent()
{
    const QTreeWidgetItem* item = m_tree->currentItem();
    if (!item || !item->parent())
        return;
    const std::string type = item->text(0).toStdString();
    m_search->clear();
    Q_EMIT chosen(type);
}

} // namespace understudy
