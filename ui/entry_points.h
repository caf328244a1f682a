#pragma once

#include <filesystem>

// Each of these makes the Qt application object itself.

namespace understudy {

struct Assessment;
struct LinearModel;

/// Opens the window, on `diagram` unless that is empty, and returns the exit status once the user has closed it.
int runWindow(const std::filesystem::path& diagram);

/// Saves the four figures of a comparison as a PNG. It needs no display. Throws Error.
void saveFigures(const Assessment& assessment, const std::filesystem::path& png);
/// The same for the Bode plot and the poles.
void saveFigures(const LinearModel& model, const std::filesystem::path& png);

} // namespace understudy
