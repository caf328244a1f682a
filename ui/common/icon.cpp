#include "ui/common/painted_icon.h"
#include "ui/common/theme.h"

#include <QFile>
#include <QSvgRenderer>

namespace understudy {
namespace {

/// The colours that resources/icons are drawn in, and what each stands for.
QByteArray recoloured(QByteArray drawing)
{
    const Theme& colours = theme();
    for (const auto& [drawn, meant] : {std::pair{"#3b4554", colours.wire},
                                       {"#0072b2", colours.accent},
                                       {"#007a59", colours.surrogate},
                                       {"#b84a00", colours.problem}})
        drawing.replace(drawn, meant.name().toLatin1());
    return drawing;
}

} // namespace

QIcon icon(const QString& name)
{
    QFile file(":/icons/" + name + ".svg");
    if (!file.open(QIODevice::ReadOnly))
        return {};
    constexpr QSize size(24, 24);
    return paintedIcon(size, [size, drawing = file.readAll()](QPainter& painter) {
        QSvgRenderer(recoloured(drawing)).render(&painter, QRectF({}, size));
    });
}

} // namespace understudy
