#pragma once

#include "core/diagram/diagram.h"

#include <QFileSystemWatcher>
#include <QTimer>

#include <map>

namespace understudy {

class Document;

/// Refreshes the document when the file of one of its subsystems changes, comes or goes, at any depth.
class SubsystemWatcher : public QObject {
public:
    SubsystemWatcher(Document& document, QObject* parent);

private:
    struct Seen {
        std::filesystem::file_time_type written;
        Value::Inner diagram; ///< Held, so that nobody needs to read it again.
    };

    void followDocument();
    void followDisk();

    Document& m_document;
    std::map<std::filesystem::path, Seen> m_files;
    QFileSystemWatcher m_watcher;
    QTimer m_settling;
};

} // namespace understudy
