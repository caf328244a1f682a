#pragma once

#include "core/diagram/diagram.h"

#include <QDateTime>
#include <QLockFile>
#include <QTimer>

#include <functional>

namespace understudy {

class Document;

/// Keeps a copy of unsaved work in the user's data folder. It outlasts this object only if the program is killed.
class Autosave : public QObject {
    Q_OBJECT

public:
    explicit Autosave(Document& document);
    ~Autosave() override;

    /// Hands `take` each copy that a killed program left, and when it was made, until it returns true.
    /// A copy is deleted once `take` has returned. Throws Error for one that cannot be read, and keeps it.
    void offerLeftovers(const std::function<bool(Diagram, const QDateTime&)>& take);

Q_SIGNALS:
    void failed(const QString& message);

private:
    void write();

    Document& m_document;
    QString m_stem; ///< Of the copy, of the file that names its origin, and of the lock.
    QLockFile m_lock;
    QTimer m_timer;
};

} // namespace understudy
