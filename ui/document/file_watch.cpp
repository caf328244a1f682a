#include "ui/document/file_watch.h"

#include <QCryptographicHash>
#include <QFileInfo>

namespace understudy {
namespace {

constexpr int settleMilliseconds = 150;
/// More than a diagram may have.
constexpr qint64 mostBytes = qint64{1} << 28;

} // namespace

QByteArray digestOf(const QString& file)
{
    const QFileInfo info(file);
    if (!info.isFile())
        return {};
    QFile in(file);
    QCryptographicHash hash(QCryptographicHash::Sha1);
    if (info.size() <= mostBytes && in.open(QIODevice::ReadOnly))
        hash.addData(&in);
    return hash.result().toHex();
}

FileWatch::FileWatch()
{
    m_settle.setSingleShot(true);
    m_settle.setInterval(settleMilliseconds);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settle, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, [this] {
        if (m_settle.isActive())
            return;
        if (QFileInfo(m_file).lastModified() != m_modified)
            m_settle.start();
        else if (!m_modified.isValid())
            renew(); // Its folder may be on the way back.
    });
    connect(&m_settle, &QTimer::timeout, this, [this] {
        renew();
        Q_EMIT touched();
    });
}

void FileWatch::follow(const QString& file)
{
    m_file = file;
    renew();
    // It may have changed since the caller read it.
    m_settle.start();
}

void FileWatch::renew()
{
    if (const QStringList watched = m_watcher.files() + m_watcher.directories(); !watched.isEmpty())
        m_watcher.removePaths(watched);
    for (std::filesystem::path path = m_file.toStdString(), last; !path.empty() && path != last;
         last = std::exchange(path, path.parent_path())) {
        if (const QFileInfo info(path); info.isReadable())
            m_watcher.addPath(info.filePath());
    }
    const QDateTime before = std::exchange(m_modified, QFileInfo(m_file).lastModified());
    if (before.isValid() != m_modified.isValid())
        m_settle.start();
}

} // namespace understudy
