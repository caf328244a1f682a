// How long after the start of its process the window has been drawn and takes input.

#include "core/base/stopwatch.h"
#include "ui/entry_points.h"

#include <QCoreApplication>
#include <QProcess>
#include <QTemporaryDir>
#include <QTimer>

#include <cstdio>

using namespace understudy;

namespace {

/// Speaks up and quits at the first idle moment after painting has begun.
class Herald final : public QObject {
    bool eventFilter(QObject* /*watched*/, QEvent* event) override
    {
        if (event->type() == QEvent::Paint) {
            QTimer::singleShot(0, this, [] {
                std::puts("ready");
                std::fflush(stdout);
                std::_Exit(0);
            });
        }
        return false;
    }
};

bool measure(const char* what, const QString& program, const QString& diagram)
{
    std::vector<double> seconds;
    for (int i = 0; i < 9; ++i) {
        QProcess window;
        const Stopwatch watch;
        window.start(program, {diagram});
        if (!window.waitForReadyRead())
            return false;
        seconds.push_back(watch.seconds());
        window.waitForFinished();
    }
    std::ranges::sort(seconds);
    std::printf("%-44s %8.1f ms\n", what, 1e3 * seconds[seconds.size() / 2]);
    return true;
}

} // namespace

int main(int argc, char** argv)
{
    if (argc > 1) {
        qAddPreRoutine([] {
            static Herald herald;
            QCoreApplication::instance()->installEventFilter(&herald);
        });
        return runWindow(argv[1]);
    }
    const QTemporaryDir home;
    qputenv("UNDERSTUDY_HOME", home.path().toUtf8());
    const QString example = qEnvironmentVariable("UNDERSTUDY_SOURCE") + "/resources/examples/inverter.diagram";
    return measure("from launch to the start page", argv[0], "") &&
                   measure("from launch to the inverter example", argv[0], example)
               ? 0
               : 1;
}
