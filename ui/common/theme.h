#pragma once

#include <QColor>
#include <QIcon>

#include <functional>

class QLabel;

namespace understudy {

/// Every colour of the window. Signal colours follow Okabe and Ito's, and no state is shown by colour alone.
struct Theme {
    bool isDark = false;
    QColor paper{0xffffff}; ///< Behind text, in fields, blocks and plots; also text on a strong colour.
    QColor panel{0xf5f6f8};
    QColor canvas{0xfbfcfd};
    QColor line{0xd9dde3};
    QColor grid{0xe9ecf0};
    QColor ink{0x1f2733};
    QColor muted{0x606b7b};
    QColor faint{0x98a1ad}; ///< For what is disabled.
    QColor wire{0x48525f};
    QColor accent{0x006ca9};
    QColor accentWash{0xe1eff8};
    QColor surrogate{0x007555};
    QColor surrogateWash{0xe0f4ed};
    QColor problem{0xb24700};
    QColor problemWash{0xfdeee2};

    static QColor series(int index);
};

const Theme& theme();

const Theme& lightTheme();
const Theme& darkTheme();

/// Styles the application's widgets, at once. All of them are painted again.
void applyTheme(const Theme& chosen = lightTheme());

/// Calls `restyle` after each change of theme, while `owner` lives: for whatever keeps a colour or a cached picture.
void onThemeChange(QObject* owner, const std::function<void()>& restyle);

/// One of resources/icons, in the colours of whichever theme holds when it is painted.
QIcon icon(const QString& name);

/// A label that wraps, and never takes its text for HTML. Roles: brand, title, heading, figure, muted and problem.
QLabel* makeLabel(const QString& text = {}, const char* role = "");

/// Changes which of the style sheet's rules a widget follows.
void setRole(QWidget* widget, const char* role);

} // namespace understudy
