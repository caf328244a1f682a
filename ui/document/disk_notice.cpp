#include "ui/document/disk_notice.h"

#include "ui/common/theme.h"
#include "ui/document/file_actions.h"

#include <QHBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace understudy {

DiskNotice::DiskNotice(FileActions& files)
{
    setRole(this, "alarm");
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 4, 8, 4);
    QLabel* text = makeLabel();
    row->addWidget(text, 1);
    const auto addButton = [&](const char* name, const QString& label, auto act) {
        auto* button = new QPushButton(label);
        button->setObjectName(name);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, &files, act);
        return button;
    };
    QPushButton* reload = addButton("reloadButton", tr("Reload"), &FileActions::reload);
    reload->setToolTip(tr("Take the file’s version. Undo brings yours back."));
    QPushButton* keep = addButton("keepButton", tr("Keep Mine"), &FileActions::keepMine);
    keep->setToolTip(tr("The next save replaces the file’s version."));
    addButton("saveAsButton", tr("Save As…"), &FileActions::saveAs);
    hide();

    using Disk = FileActions::Disk;
    connect(&files, &FileActions::diskChanged, this, [=, this, &files](Disk disk, const QString& cause) {
        if (disk == Disk::Gone)
            text->setText(
                tr("%1 has been deleted or moved. Save it, or it is lost when you close it.").arg(files.name()));
        else if (disk == Disk::Unreadable)
            text->setText(tr("Another program has changed the file, and it cannot be opened. %1").arg(cause));
        else
            text->setText(tr("Another program has changed %1, and so have you.").arg(files.name()));
        reload->setVisible(disk == Disk::Changed);
        setVisible(disk != Disk::Same);
    });
}

} // namespace understudy
