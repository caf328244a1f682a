#include "ui/common/painted_icon.h"

#include <QIconEngine>
#include <QPainter>

namespace understudy {
namespace {

class Engine final : public QIconEngine {
public:
    Engine(QSize size, std::function<void(QPainter&)> draw) : m_size(size), m_draw(std::move(draw)) {}

    QIconEngine* clone() const override { return new Engine(m_size, m_draw); }

    void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override
    {
        painter->drawPixmap(rect, pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
    }

    QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State /*state*/) override
    {
        QPixmap picture(size);
        picture.fill(Qt::transparent);
        QPainter painter(&picture);
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setOpacity(mode == QIcon::Disabled ? 0.35 : 1);
        painter.setWindow({{}, m_size});
        m_draw(painter);
        return picture;
    }

private:
    QSize m_size;
    std::function<void(QPainter&)> m_draw;
};

} // namespace

QIcon paintedIcon(QSize size, std::function<void(QPainter&)> draw)
{
    return QIcon(new Engine(size, std::move(draw)));
}

} // namespace understudy
