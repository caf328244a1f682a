#include "ui/document/autosave.h"

#include "core/base/error.h"
#include "core/diagram/diagram_file.h"
#include "core/store/files.h"
#include "ui/common/settings.h"
#include "ui/common/text.h"
#include "ui/document/document.h"

#include <QDir>
#include <QUuid>

namespace understudy {
namespace {

constexpr int delayMilliseconds = 1000;
constexpr std::size_t longestPath = 1 << 16;

QDir folder()
{
    return toQt(dataFolder() / "autosave");
}

void removeCopy(const QString& stem)
{
    QFile::remove(stem + ".diagram");
    QFile::remove(stem + ".origin");
}

} // namespace

Autosave::Autosave(Document& document)
    : m_document(document), m_stem(folder().filePath(QUuid::createUuid().toString(QUuid::Id128))),
      m_lock(m_stem + ".lock")
{
    m_timer.setSingleShot(true);
    m_timer.setInterval(delayMilliseconds);
    const auto schedule = [this] {
        if (!m_timer.isActive())
            m_timer.start();
    };
    connect(&document, &Document::changed, this, schedule);
    connect(&document, &Document::replaced, this, schedule);
    connect(&m_timer, &QTimer::timeout, this, &Autosave::write);
}

Autosave::~Autosave()
{
    removeCopy(m_stem);
}

void Autosave::write()
{
    if (!m_document.isModified()) {
        removeCopy(m_stem);
        return;
    }
    folder().mkpath(".");
    if (!m_lock.isLocked())
        m_lock.tryLock();
    try {
        writeFile((m_stem + ".origin").toStdString(), m_document.diagram().file.string());
        writeFile((m_stem + ".diagram").toStdString(), formatDiagram(m_document.diagram()));
    } catch (const Error& error) {
        Q_EMIT failed(tr("Autosave failed: %1").arg(error.what()));
    }
}

void Autosave::offerLeftovers(const std::function<bool(Diagram, const QDateTime&)>& take)
{
    for (const QFileInfo& copy : folder().entryInfoList({"*.diagram"}, QDir::Files, QDir::Time)) {
        const QString stem = folder().filePath(copy.completeBaseName());
        // A lock gives way only if its owner has gone, however old it is.
        QLockFile lock(stem + ".lock");
        lock.setStaleLockTime(0);
        if (!lock.tryLock())
            continue;
        Diagram diagram = readDiagram(copy.filePath().toStdString());
        diagram.file = readText((stem + ".origin").toStdString(), longestPath);
        const bool taken = take(std::move(diagram), copy.lastModified());
        write();
        removeCopy(stem);
        if (taken)
            return;
    }
}

} // namespace understudy
