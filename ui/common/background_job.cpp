#include "ui/common/background_job.h"

#include "core/base/stop_scope.h"
#include "core/study/wording.h"
#include "ui/common/text.h"

namespace understudy {

BackgroundJob::BackgroundJob(QObject* parent) : QObject(parent)
{
    m_poll.setInterval(50);
    connect(&m_poll, &QTimer::timeout, this, [this] {
        std::unique_lock lock(m_mutex);
        const double fraction = m_fraction;
        const std::string left = estimateInWords(static_cast<double>(m_expectedEnd.remainingTime()) / 1000);
        const QString stage = sentence(left.empty() ? m_stage : m_stage + "  ·  " + left + " left");
        lock.unlock();
        Q_EMIT progressed(fraction, stage);
    });
}

void BackgroundJob::start(Work work)
{
    Q_ASSERT(!isRunning());
    m_fraction = 0;
    m_stage.clear();
    m_expectedEnd = {};
    m_thread = std::jthread([this, work = std::move(work)](std::stop_token stop) {
        const auto onProgress = [this](double fraction, const std::string& stage) {
            const std::scoped_lock lock(m_mutex);
            m_fraction = fraction;
            m_stage = stage;
        };
        const auto onWarning = [this](const std::string& message) {
            QMetaObject::invokeMethod(this, [this, message] { Q_EMIT warned(toQt(message)); });
        };
        const auto onEstimate = [this](double secondsLeft) {
            const std::scoped_lock lock(m_mutex);
            m_expectedEnd.setRemainingTime(qRound64(1000 * std::max(secondsLeft, 0.0)));
        };
        std::function<void()> deliver;
        try {
            const StopScope scope(stop);
            deliver = work({std::move(stop), onProgress, onWarning, onEstimate});
        } catch (const Error& error) {
            deliver = [this, error] { Q_EMIT failed(error); };
        } catch (const std::exception& error) {
            deliver = [this, cause = std::string(error.what())] { Q_EMIT failed(Error(cause)); };
        }
        QMetaObject::invokeMethod(this, [this, deliver] { finish(deliver); });
    });
    m_poll.start();
    Q_EMIT runningChanged();
}

void BackgroundJob::finish(const std::function<void()>& deliver)
{
    const bool wasCancelled = m_thread.get_stop_token().stop_requested();
    m_thread.join();
    m_poll.stop();
    if (wasCancelled)
        Q_EMIT cancelled();
    else
        deliver();
    Q_EMIT runningChanged();
}

} // namespace understudy
