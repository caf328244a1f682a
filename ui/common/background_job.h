#pragma once

#include "core/base/progress.h"

#include <QDeadlineTimer>
#include <QObject>
#include <QTimer>

#include <mutex>
#include <thread>

namespace understudy {

/// Runs one long job at a time off the window's thread. Its signals come on the window's thread.
class BackgroundJob : public QObject {
    Q_OBJECT

public:
    /// Runs on the other thread, so it holds copies of what it needs. What it returns is called on the window's.
    using Work = std::function<std::function<void()>(const Progress&)>;

    explicit BackgroundJob(QObject* parent = nullptr);

    bool isRunning() const { return m_thread.joinable(); }
    /// Call it only while nothing runs.
    void start(Work work);
    /// Nothing more of the job is delivered, even if it had all but finished.
    void cancel() { m_thread.request_stop(); }

Q_SIGNALS:
    void runningChanged();
    void progressed(double fraction, const QString& stage);
    void warned(const QString& message);
    void failed(const understudy::Error& error);
    void cancelled();

private:
    void finish(const std::function<void()>& deliver);

    QTimer m_poll; ///< A solver may report far more often than a screen can show.
    std::mutex m_mutex;
    double m_fraction = 0;
    std::string m_stage;
    QDeadlineTimer m_expectedEnd; ///< Long past unless the job has given an estimate.
    std::jthread m_thread;        ///< Last, so that it is stopped and joined before the rest goes.
};

} // namespace understudy
