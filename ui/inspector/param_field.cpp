#include "ui/inspector/param_field.h"

#include "core/base/error.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"

#include <QAction>
#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QGridLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace understudy {
namespace {

constexpr int labelWidth = 72;

/// A matrix's rows and a list's records each get a line.
QString editableText(const Value& value, bool manyLines)
{
    if (!manyLines || !value.list())
        return toQt(paramText(value));
    QStringList items;
    for (const Value& item : *value.list())
        items.append(toQt(toJson(item)));
    return '[' + items.join(",\n ") + ']';
}

} // namespace

ParamField::ParamField(ParamSpec spec, Check check, std::filesystem::path folder)
    : m_spec(std::move(spec)), m_check(std::move(check)), m_folder(std::move(folder)), m_note(makeLabel({}, "help"))
{
    QWidget* editor = makeEditor();
    editor->setObjectName(toQt(m_spec.name));
    editor->setAccessibleName(toQt(m_spec.name));
    setFocusProxy(editor);
    QLabel* label = makeLabel(toQt(m_spec.name));
    label->setWordWrap(false);
    label->setMinimumWidth(labelWidth);

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(1, 1);
    grid->addWidget(label, 0, 0);
    if (m_lines)
        grid->addWidget(editor, 1, 0, 1, 2);
    else
        grid->addWidget(editor, 0, 1);
    grid->addWidget(m_note, 2, 0, 1, 2);
    if (m_line && !m_spec.unit.empty()) {
        QLabel* unit = makeLabel(toQt(m_spec.unit), "muted");
        unit->setWordWrap(false);
        auto* inside = new QHBoxLayout(m_line);
        inside->setContentsMargins(0, 0, 7, 0);
        inside->addWidget(unit, 0, Qt::AlignRight);
        m_line->setTextMargins(0, 0, unit->sizeHint().width() + 4, 0);
    }
}

QWidget* ParamField::makeEditor()
{
    switch (m_spec.kind) {
    case ParamKind::Flag:
        m_box = new QCheckBox;
        connect(m_box, &QCheckBox::clicked, this, &ParamField::commit);
        return m_box;
    case ParamKind::Choice:
        m_choices = new QComboBox;
        for (const std::string& choice : m_spec.choices)
            m_choices->addItem(toQt(choice));
        connect(m_choices, &QComboBox::activated, this, &ParamField::commit);
        return m_choices;
    case ParamKind::Matrix:
    case ParamKind::Records:
        m_lines = new QPlainTextEdit;
        m_lines->setTabChangesFocus(true);
        m_lines->setFixedHeight(fontMetrics().height() * (m_spec.kind == ParamKind::Matrix ? 4 : 7) + 16);
        m_lines->setPlaceholderText(editableText(m_spec.defaultValue, true));
        m_lines->installEventFilter(this);
        connect(m_lines, &QPlainTextEdit::textChanged, this, &ParamField::check);
        return m_lines;
    default:
        m_line = new QLineEdit;
        m_line->setMaxLength(std::numeric_limits<int>::max());
        m_line->setPlaceholderText(toQt(paramText(m_spec.defaultValue)));
        if (m_spec.kind == ParamKind::File) {
            connect(m_line->addAction(icon("open"), QLineEdit::TrailingPosition), &QAction::triggered, this,
                    &ParamField::browse);
        }
        connect(m_line, &QLineEdit::textEdited, this, &ParamField::check);
        connect(m_line, &QLineEdit::editingFinished, this, &ParamField::commit);
        return m_line;
    }
}

void ParamField::setValue(const Value& value)
{
    // An edit elsewhere leaves alone what is being typed here.
    if (std::exchange(m_value, value) == value && typedText() != m_shownText)
        return;
    const Value& shown = value.isNull() ? m_spec.defaultValue : value;
    const QString text = editableText(shown, m_lines != nullptr);
    if (m_box) {
        m_box->setChecked(shown == Value(true) || shown == Value(1));
    } else if (m_choices) {
        if (m_choices->findText(text) < 0)
            m_choices->addItem(text);
        m_choices->setCurrentText(text);
    } else if (m_lines && text != typedText()) {
        m_lines->setPlainText(text);
    } else if (m_line && text != typedText()) {
        m_line->setText(text);
        m_line->setCursorPosition(0);
    }
    m_shownText = typedText();
    check();
}

void ParamField::commit()
{
    if (std::exchange(m_shownText, typedText()) == typedText())
        return;
    Value value;
    try {
        value = typedValue();
    } catch (const Error&) {
        value = typedText().toStdString();
    }
    Q_EMIT committed(value);
}

bool ParamField::eventFilter(QObject* watched, QEvent* event)
{
    if (event->type() == QEvent::FocusOut)
        commit();
    return QWidget::eventFilter(watched, event);
}

void ParamField::browse()
{
    const std::filesystem::path chosen = QFileDialog::getOpenFileName(this, {}, toQt(m_folder)).toStdString();
    if (chosen.empty())
        return;
    m_line->setText(toQt(m_folder.empty() ? chosen : chosen.lexically_proximate(m_folder)));
    commit();
}

QString ParamField::typedText() const
{
    if (m_box)
        return m_box->isChecked() ? "true" : "false";
    return (m_choices ? m_choices->currentText() : m_lines ? m_lines->toPlainText() : m_line->text()).trimmed();
}

Value ParamField::typedValue() const
{
    const QString text = typedText();
    return text.isEmpty() ? Value() : parseParamText(&m_spec, text.toStdString());
}

void ParamField::check()
{
    QString note = toQt(m_spec.help);
    bool wrong = false;
    try {
        if (const QString result = m_check(typedValue()); !result.isEmpty())
            note = note.isEmpty() ? "= " + result : "= " + result + "  ·  " + note;
    } catch (const Error& error) {
        const std::string prefix = m_spec.name + ": ";
        note = error.cause().starts_with(prefix) ? sentence(error.cause().substr(prefix.size())) : toQt(error.cause());
        wrong = true;
    }
    m_note->setText(note);
    m_note->setVisible(!note.isEmpty());
    setRole(m_note, wrong ? "problem" : "help");
    setRole(focusProxy(), wrong ? "problem" : "");
}

} // namespace understudy
