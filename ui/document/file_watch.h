#pragma once

#include <QDateTime>
#include <QFileSystemWatcher>
#include <QTimer>

namespace understudy {

/// Tells files apart by what is in them, as their dates can repeat, or change for nothing. Empty if there is no file.
QByteArray digestOf(const QString& file);

/// Watches a path rather than a file: whatever stands there may be replaced, deleted or moved away with its folder.
class FileWatch : public QObject {
    Q_OBJECT

public:
    FileWatch();

    /// An empty path ends the watch.
    void follow(const QString& file);

Q_SIGNALS:
    /// Comes a moment later, so that a writer who takes several steps has finished.
    void touched();

private:
    void renew();

    QString m_file;
    QDateTime m_modified;
    QFileSystemWatcher m_watcher;
    QTimer m_settle;
};

} // namespace understudy
