#pragma once

#include <QSettings>

#include <filesystem>

namespace understudy {

/// The user's own, where the library is.
std::filesystem::path dataFolder();

/// What the window remembers from one start to the next.
QSettings windowSettings();

} // namespace understudy
