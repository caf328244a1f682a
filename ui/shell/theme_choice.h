#pragma once

namespace understudy {

class ActionBar;

/// Applies the theme that the user chose, or else the one like the desktop's. Call it before any other styling.
void applyChosenTheme();

void addThemeActions(ActionBar& actions);

} // namespace understudy
