#pragma once

#include "core/diagram/diagram.h"

#include <QDateTime>
#include <QLockFile>
#include <QTimer>

#include <memory>

namespace understudy {

class Document;

/// Unsaved work whose program has gone. While this object lives, no other program takes it.
class Leftover {
public:
    /// All that there are, the oldest first.
    static std::vector<Leftover> claimAll();

    /// Throws Error.
    Diagram diagram() const;
    /// The digest of the file that the work started from.
    QByteArray base() const;
    QDateTime made() const;
    void remove() const;
    /// Keeps the copy under a name that is not offered again, and returns that.
    QString setAside() const;

private:
    explicit Leftover(const QString& stem);

    QString m_stem;
    std::unique_ptr<QLockFile> m_lock;
};

/// Keeps a copy of unsaved work in the user's data folder. It outlasts this object only if the program is killed.
class Autosave : public QObject {
    Q_OBJECT

public:
    /// `base` is the digest of the document's file as it was last read or written, and outlives this object.
    Autosave(Document& document, const QByteArray& base);
    ~Autosave() override;

    /// Does at once what would follow an edit. Returns whether that worked.
    bool write();

Q_SIGNALS:
    void failed(const QString& message);

private:
    Document& m_document;
    const QByteArray& m_base;
    QString m_stem; ///< Of the copy, of the files that tell its origin, and of the lock.
    QLockFile m_lock;
    QTimer m_timer;
};

} // namespace understudy
