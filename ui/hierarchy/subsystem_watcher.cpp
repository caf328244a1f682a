#include "ui/hierarchy/subsystem_watcher.h"

#include "ui/common/text.h"
#include "ui/document/document.h"

#include <QFileInfo>

namespace understudy {
namespace {

std::filesystem::file_time_type writtenAt(const std::filesystem::path& file)
{
    std::error_code missing; // The earliest time then.
    return std::filesystem::last_write_time(file, missing);
}

} // namespace

SubsystemWatcher::SubsystemWatcher(Document& document, QObject* parent) : QObject(parent), m_document(document)
{
    m_settling.setSingleShot(true);
    m_settling.setInterval(100);
    connect(&m_settling, &QTimer::timeout, this, &SubsystemWatcher::followDisk);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, &m_settling, qOverload<>(&QTimer::start));
    connect(&document, &Document::changed, this, &SubsystemWatcher::followDocument);
    connect(&document, &Document::replaced, this, &SubsystemWatcher::followDocument);
}

void SubsystemWatcher::followDocument()
{
    std::map<std::filesystem::path, Seen> files;
    visitBlocks(m_document.diagram(), m_document.registry(), [&](const Visit& visit) {
        if (visit.file.empty() || files.contains(visit.file))
            return;
        // A change that is still settling must not count as seen.
        const auto known = m_files.find(visit.file);
        files[visit.file] = {known == m_files.end() ? writtenAt(visit.file) : known->second.written, visit.inner};
    });
    m_files = std::move(files);

    // An atomic save puts another file in the watched one's place, which only its folder tells.
    const QStringList watched = m_watcher.files() + m_watcher.directories();
    QSet<QString> wanted;
    for (const auto& [file, seen] : m_files)
        wanted << toQt(file) << toQt(std::filesystem::absolute(file).parent_path());
    for (const QString& path : watched) {
        if (!wanted.remove(path))
            m_watcher.removePath(path);
    }
    for (const QString& path : wanted) {
        if (QFileInfo::exists(path))
            m_watcher.addPath(path);
    }
}

void SubsystemWatcher::followDisk()
{
    bool differs = false;
    for (auto& [file, seen] : m_files) {
        const auto written = writtenAt(file);
        differs = std::exchange(seen.written, written) != written || differs;
    }
    if (differs)
        m_document.refresh();
}

} // namespace understudy
