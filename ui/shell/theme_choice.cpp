#include "ui/shell/theme_choice.h"

#include "ui/common/action_bar.h"
#include "ui/common/settings.h"
#include "ui/common/theme.h"

#include <QActionGroup>
#include <QGuiApplication>
#include <QMenu>

namespace understudy {
namespace {

QString choice()
{
    return windowSettings().value("theme", "desktop").toString();
}

} // namespace

void applyChosenTheme()
{
    // The palette is the desktop's only until the first theme replaces it.
    static const QPalette desktop = QGuiApplication::palette();
    const bool desktopIsDark = desktop.window().color().lightness() < desktop.windowText().color().lightness();
    const QString chosen = choice();
    applyTheme(chosen == "dark" || (chosen != "light" && desktopIsDark) ? darkTheme() : lightTheme());
}

void addThemeActions(ActionBar& actions)
{
    QMenu* menu = actions.addSubmenu({Menu::View, "last", "theme", QMenu::tr("&Theme")});
    auto* group = new QActionGroup(menu);
    const auto add = [&](const QString& key, const QString& text) {
        QAction* action = actions.addTo(menu, {.name = key + "Theme", .text = text}, [key] {
            windowSettings().setValue("theme", key);
            applyChosenTheme();
        });
        group->addAction(action)->setCheckable(true);
        QObject::connect(menu, &QMenu::aboutToShow, action, [action, key] { action->setChecked(choice() == key); });
    };
    add("desktop", QMenu::tr("Like the D&esktop"));
    add("light", QMenu::tr("&Light"));
    add("dark", QMenu::tr("&Dark"));
}

} // namespace understudy
