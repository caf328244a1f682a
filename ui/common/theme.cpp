#include "ui/common/theme.h"

#include <QApplication>
#include <QFile>
#include <QLabel>
#include <QPalette>
#include <QStyle>

#include <array>

namespace understudy {

QColor Theme::series(int index)
{
    static constexpr std::array<QRgb, 7> colours{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x48525f};
    return colours.at(static_cast<std::size_t>(index) % colours.size());
}

const Theme& theme()
{
    static const Theme light;
    return light;
}

void applyTheme()
{
    const Theme& colours = theme();
    QApplication::setStyle("Fusion");
    QPalette palette(colours.panel, colours.panel);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, colours.ink);
        palette.setColor(QPalette::Disabled, role, colours.line.darker(135));
    }
    palette.setColor(QPalette::Base, colours.paper);
    palette.setColor(QPalette::PlaceholderText, colours.muted.lighter(130));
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
                                                                  {"accent", colours.accent},
                                                                  {"accentWash", colours.accentWash},
                                                                  {"surrogate", colours.surrogate},
                                                                  {"surrogateWash", colours.surrogateWash},
                                                                  {"problem", colours.problem},
                                                                  {"problemWash", colours.problemWash}};
    for (const auto& [name, colour] : names)
        sheet.replace('<' + name + '>', colour.name());
    qApp->setStyleSheet(sheet);
    QApplication::setWindowIcon(icon("understudy"));
}

QIcon icon(const QString& name)
{
    return QIcon(":/icons/" + name + ".svg");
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
