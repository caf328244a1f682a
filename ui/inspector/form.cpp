#include "ui/inspector/form.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/diagram/parameter_scope.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/document.h"

#include <QLabel>
#include <QLineEdit>
#include <QRegularExpression>
#include <QVBoxLayout>

namespace understudy {

Form::Form(Document& document) : m_document(document), m_column(new QVBoxLayout(this))
{
    m_column->setContentsMargins(14, 10, 14, 14);
    m_column->setSpacing(9);
    m_column->addStretch(1);
}

void Form::commit()
{
    for (const Group& group : m_groups) {
        for (ParamField* field : group.fields)
            field->commit();
    }
}

void Form::focusFirstField()
{
    if (!m_groups.empty() && !m_groups.front().fields.empty())
        m_groups.front().fields.front()->setFocus(Qt::TabFocusReason);
}

void Form::add(QWidget* widget)
{
    m_column->insertWidget(m_column->count() - 1, widget);
}

void Form::addHeading(const QString& text)
{
    QLabel* heading = makeLabel(text, "heading");
    heading->setContentsMargins(0, 8, 0, 0);
    add(heading);
}

void Form::addFields(std::vector<ParamSpec> specs, const Binding& binding)
{
    Group& group = m_groups.emplace_back(Group{binding, specs.size(), {}});
    for (const Field& value : binding.read()) {
        if (std::ranges::count(specs, value.name, &ParamSpec::name) == 0)
            specs.push_back({.name = value.name});
    }
    for (const ParamSpec& spec : specs) {
        auto* field =
            new ParamField(spec, std::bind_front(binding.check, spec.name), m_document.level().file.parent_path());
        connect(field, &ParamField::committed, this,
                [write = binding.write, name = spec.name](const Value& value) { write(name, value); });
        group.fields.push_back(field);
        add(field);
    }
}

void Form::addNewValueLine(const Binding& binding)
{
    auto* line = new QLineEdit;
    line->setObjectName("newValue");
    line->setPlaceholderText(tr("Add one: name = value"));
    add(line);
    connect(line, &QLineEdit::textEdited, line, [line] { setRole(line, ""); });
    connect(line, &QLineEdit::editingFinished, this, [line, write = binding.write] {
        static const QRegularExpression definition(R"(^\s*([A-Za-z_][\w.]*)\s*=\s*([^[{\s].*?)\s*$)");
        const QRegularExpressionMatch match = definition.match(line->text());
        setRole(line, match.hasMatch() || line->text().isEmpty() ? "" : "problem");
        if (!match.hasMatch())
            return;
        line->clear();
        write(match.captured(1).toStdString(), parseParamText(nullptr, match.captured(2).toStdString()));
    });
}

bool Form::followFields()
{
    for (const Group& group : m_groups) {
        Fields values = group.binding.read();
        for (std::size_t i = 0; i < group.fields.size(); ++i) {
            const std::string& name = group.fields[i]->spec().name;
            const Value* value = values.find(name);
            if (!value && i >= group.declared)
                return false;
            group.fields[i]->setValue(value ? *value : Value());
            values.erase(name);
        }
        if (!values.empty())
            return false;
    }
    return true;
}

QString evaluatedText(const Value& value, const Fields& parameters)
{
    return value.text() ? toQt(roundedText(ParameterScope(parameters, {}).number(value))) : QString();
}

} // namespace understudy
