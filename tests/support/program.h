#pragma once

#include "core/base/error.h"
#include "core/diagram/value.h"

#include <QProcess>

namespace understudy::testing {

struct Finished {
    int status = -1; ///< −1 after a crash.
    std::string out;
    std::string err;
};

inline Finished execute(const QString& program, const QStringList& arguments)
{
    QProcess process;
    process.start(program, arguments);
    const bool ended = process.waitForFinished(-1) && process.exitStatus() == QProcess::NormalExit;
    return {ended ? process.exitCode() : -1, process.readAllStandardOutput().toStdString(),
            process.readAllStandardError().toStdString()};
}

inline QString programPath()
{
    return qEnvironmentVariable("UNDERSTUDY_PROGRAM");
}

/// A path in the folder of reference material beside the checkout, which may be absent.
inline QString sharedPath(const QString& path)
{
    return qEnvironmentVariable("UNDERSTUDY_SOURCE") + "/../shared/" + path;
}

/// The JSON object that a program has printed. Throws Error if it has failed.
inline Fields printedObject(const Finished& finished)
{
    if (finished.status != 0)
        throw Error("status " + std::to_string(finished.status) + ": " + finished.err);
    return *parseJson(finished.out).fields();
}

/// What the application prints with `--json`.
inline Fields reportOf(const QStringList& arguments)
{
    return printedObject(execute(programPath(), arguments + QStringList{"--json"}));
}

inline double numberIn(const Fields& report, const std::string& name)
{
    return *report.find(name)->number();
}

} // namespace understudy::testing
