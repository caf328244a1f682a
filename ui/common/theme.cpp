#include "ui/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QLabel>
#include <QPalette>
#include <QStyle>

#include <array>

namespace understudy {
namespace {

const Theme*& current()
{
    static const Theme* chosen = &lightTheme();
    return chosen;
}

class ThemeHerald : public QObject {
    Q_OBJECT

Q_SIGNALS:
    void changed();
};

ThemeHerald& herald()
{
    static ThemeHerald only;
    return only;
}

} // namespace

QColor Theme::series(int index)
{
    static constexpr std::array<QRgb, 7> onLight{0x0072b2, 0xbe8614, 0x00a95b, 0xd964a3, 0x3e97ea, 0xb03a00, 0x333b46};
    static constexpr std::array<QRgb, 7> onDark{0x56b4e9, 0xe69f00, 0x1fa07b, 0xbf72b3, 0xf0e442, 0xd55e00, 0xdde2e9};
    return (theme().isDark ? onDark : onLight).at(static_cast<std::size_t>(index) % onLight.size());
}

const Theme& lightTheme()
{
    static const Theme light;
    return light;
}

const Theme& darkTheme()
{
    static const Theme dark{.isDark = true,
                            .paper = 0x1e232b,
                            .panel = 0x272d37,
                            .canvas = 0x181c23,
                            .line = 0x404957,
                            .grid = 0x303743,
                            .ink = 0xe6eaf0,
                            .muted = 0xa3adbb,
                            .faint = 0x737e8d,
                            .wire = 0xaab4c2,
                            .accent = 0x62b8ea,
                            .accentWash = 0x1f3a4e,
                            .surrogate = 0x4fcfa5,
                            .surrogateWash = 0x173a31,
                            .problem = 0xf5a05a,
                            .problemWash = 0x432c1a};
    return dark;
}

const Theme& theme()
{
    return *current();
}

void onThemeChange(QObject* owner, const std::function<void()>& restyle)
{
    QObject::connect(&herald(), &ThemeHerald::changed, owner, restyle);
}

void applyTheme(const Theme& chosen)
{
    current() = &chosen;
    const Theme& colours = theme();
    if (qApp->styleSheet().isEmpty())
        QApplication::setStyle("Fusion");
    QPalette palette(colours.panel, colours.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, colours.ink);
        palette.setColor(QPalette::Disabled, role, colours.faint);
    }
    palette.setColor(QPalette::Base, colours.paper);
    palette.setColor(QPalette::PlaceholderText, colours.muted);
    palette.setColor(QPalette::AlternateBase, colours.panel);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::Highlight, colours.accent);
    palette.setColor(QPalette::HighlightedText, colours.paper);
    QApplication::setPalette(palette);

    QFile file(":/window.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    const std::initializer_list<std::pair<QString, QColor>> names{{"paper", colours.paper},
                                                                  {"panel", colours.panel},
                                                                  {"line", colours.line},
                                                                  {"grid", colours.grid},
                                                                  {"ink", colours.ink},
                                                                  {"muted", colours.muted},
                                                                  {"faint", colours.faint},
                                                                  {"accent", colours.accent},
                                                                  {"accentWash", colours.accentWash},
                                                                  {"surrogate", colours.surrogate},
                                                                  {"surrogateWash", colours.surrogateWash},
                                                                  {"problem", colours.problem},
                                                                  {"problemWash", colours.problemWash}};
    for (const auto& [name, colour] : names)
        sheet.replace('<' + name + '>', colour.name());
    qApp->setStyleSheet(sheet);
    QApplication::setWindowIcon(QIcon(":/icons/understudy.svg"));
    Q_EMIT herald().changed();
}

QLabel* makeLabel(const QString& text, const char* role)
{
    auto* label = new QLabel;
    label->setTextFormat(Qt::PlainText);
    label->setText(text);
    label->setWordWrap(true);
    label->setProperty("role", role);
    return label;
}

void setRole(QWidget* widget, const char* role)
{
    if (widget->property("role").toString() == role)
        return;
    widget->setProperty("role", role);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
}

} // namespace understudy

#include "theme.moc"
