#include "ui/common/theme.h"

#include <QFile>
#include <QIconEngine>
#include <QPainter>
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

class ThemedIcon final : public QIconEngine {
public:
    explicit ThemedIcon(QByteArray drawing) : m_drawing(std::move(drawing)) {}

    QIconEngine* clone() const override { return new ThemedIcon(m_drawing); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        painter.setOpacity(mode == QIcon::Disabled ? 0.35 : 1);
        QSvgRenderer(recoloured(m_drawing)).render(&painter);
        return picture;
    }

private:
    QByteArray m_drawing;
};

} // namespace

QIcon icon(const QString& name)
{
    QFile file(":/icons/" + name + ".svg");
    return file.open(QIODevice::ReadOnly) ? QIcon(new ThemedIcon(file.readAll())) : QIcon();
}

} // namespace understudy
