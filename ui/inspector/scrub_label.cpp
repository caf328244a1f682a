#include "ui/inspector/scrub_label.h"

#include "ui/common/text.h"

#include <QMouseEvent>
#include <QRegularExpression>

#include <cmath>

namespace understudy {
namespace {

constexpr double slackPixels = 3;

} // namespace

ScrubLabel::ScrubLabel(const QString& name)
{
    setTextFormat(Qt::PlainText);
    setText(name);
    setObjectName(name + ".label");
}

void ScrubLabel::setNumber(const QString& text)
{
    if (m_dragging)
        return;
    static const QRegularExpression plain(R"(^([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)([fpnuµμmkG]|[mM]eg|MEG)?$)");
    const QRegularExpressionMatch match = plain.match(text);
    m_number = match.hasMatch() ? std::optional(match.captured(1).toDouble()) : std::nullopt;
    m_suffix = match.captured(2);
    setCursor(m_number ? Qt::SizeHorCursor : Qt::ArrowCursor);
    const QString drag = m_number ? tr("Drag sideways to change the value: finer with Shift, coarser with Ctrl.") : "";
    setToolTip(asRichText((this->text() + '\n' + m_hint + drag).trimmed()));
}

void ScrubLabel::mousePressEvent(QMouseEvent* event)
{
    if (event->button() == Qt::LeftButton)
        m_lastX = event->globalPosition().x();
}

void ScrubLabel::mouseMoveEvent(QMouseEvent* event)
{
    const double x = event->globalPosition().x();
    if (!m_lastX || !m_number || (!m_dragging && std::abs(x - *m_lastX) < slackPixels))
        return;
    if (!std::exchange(m_dragging, true)) {
        m_size = std::isnormal(*m_number / 1000) ? std::abs(*m_number) : 1;
        grabKeyboard();
        Q_EMIT began();
    }
    const bool fine = event->modifiers().testFlag(Qt::ShiftModifier);
    const double step = m_size * (fine ? 0.001 : event->modifiers().testFlag(Qt::ControlModifier) ? 0.1 : 0.01);
    *m_number += step * (x - std::exchange(*m_lastX, x));
    const double lastDigit = std::pow(10, std::floor(std::log10(m_size)) - (fine ? 3 : 2));
    // Adding 0 turns -0 into 0.
    Q_EMIT scrubbed(QString::number(std::round(*m_number / lastDigit) * lastDigit + 0.0, 'g', 12) + m_suffix);
}

void ScrubLabel::mouseReleaseEvent(QMouseEvent* event)
{
    if (event->button() != Qt::LeftButton)
        return;
    const bool wasClick = m_lastX && !m_dragging;
    end();
    if (wasClick)
        Q_EMIT clicked();
}

void ScrubLabel::keyPressEvent(QKeyEvent* event)
{
    if (m_dragging && event->key() == Qt::Key_Escape) {
        Q_EMIT abandoned();
        end();
    }
}

bool ScrubLabel::event(QEvent* event)
{
    if (event->type() == QEvent::Hide)
        end();
    if (event->type() != QEvent::ShortcutOverride || !m_dragging)
        return QLabel::event(event);
    event->accept(); // No other edit may come between those of a drag.
    return true;
}

void ScrubLabel::end()
{
    m_lastX.reset();
    if (!std::exchange(m_dragging, false))
        return;
    releaseKeyboard();
    Q_EMIT ended();
}

} // namespace understudy
