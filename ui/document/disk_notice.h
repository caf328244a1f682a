#pragma once

#include <QFrame>

namespace understudy {

class FileActions;

/// A bar that shows while the file on disk and the document disagree, and offers the ways out.
class DiskNotice : public QFrame {
    Q_OBJECT

public:
    explicit DiskNotice(FileActions& files);
};

} // namespace understudy
