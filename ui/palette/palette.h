#pragma once

#include "core/diagram/block_type.h"

#include <QWidget>

class QLineEdit;
class QTreeWidget;

namespace understudy {

/// The block types by family, to search and to drag onto the canvas.
class Palette : public QWidget {
    Q_OBJECT

public:
    explicit Palette(const Registry& registry, QWidget* parent = nullptr);

    /// Empty if no type is marked.
    std::string currentType() const;

Q_SIGNALS:
    /// By a double click, or by Enter.
    void chosen(const std::string& type);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void filter(const QString& query);
    void chooseCurrent();

    const Registry& m_registry;
    QLineEdit* m_search;
    QTreeWidget* m_tree;
};

} // namespace understudy
