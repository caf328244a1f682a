#pragma once

#include <QSettings>
#include <QStandardPaths>

#include <filesystem>

namespace understudy {

inline std::filesystem::path dataFolder()
{
    const QString data = QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/understudy";
    return std::filesystem::absolute(qEnvironmentVariable("UNDERSTUDY_HOME", data).toStdString()).lexically_normal();
}

/// What the window remembers from one start to the next.
inline QSettings windowSettings()
{
    return {QString::fromStdString(dataFolder() / "window.ini"), QSettings::IniFormat};
}

} // namespace understudy
