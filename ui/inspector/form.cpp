#include "ui/inspector/form.h"

#include "core/base/text.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/document.h"

#include <QLabel>
#include <QVBoxLayout>

namespace understudy {
namespace {

constexpr int narrowestLabel = 64;
constexpr int widestLabel = 120;
constexpr int longestResult = 80;

Value evaluated(const Value& value, const ParameterScope& scope)
{
    if (!value.list())
        return value.number() ? value : valueOfCell(toQt(roundedText(scope.number(value))));
    Value::List numbers;
    for (const Value& item : *value.list())
        numbers.push_back(evaluated(item, scope));
    return numbers;
}

} // namespace

Form::Form(Document& document)
    : m_document(document), m_column(new QVBoxLayout(this)), m_problems(makeLabel({}, "problem"))
{
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred); // A long path in a message must not widen it.
    m_column->setContentsMargins(14, 10, 14, 14);
    m_column->setSpacing(9);
    m_column->addStretch(1);
}

bool Form::follow()
{
    for (ParamField* field : m_fields)
        field->follow();
    for (Sheet* sheet : m_sheets)
        sheet->follow();
    return true;
}

void Form::commit()
{
    for (ParamField* field : m_fields)
        field->commit();
    for (Sheet* sheet : m_sheets)
        sheet->commit();
}

void Form::showProblems(const std::vector<Problem>& problems)
{
    std::vector<Problem> left = problems;
    const auto take = [&](const std::string& name) {
        const auto found = std::ranges::find(left, name, &Problem::field);
        if (found == left.end())
            return QString();
        const std::string cause = found->cause;
        left.erase(found);
        return toQt(cause);
    };
    for (ParamField* field : m_fields)
        field->setProblem(take(field->spec().name));
    for (Sheet* sheet : m_sheets)
        sheet->setProblem(take(sheet->source().name));
    QStringList others;
    for (const Problem& problem : left) {
        if (!problem.isOpenInput) // The canvas shows those, and wiring must not make the form jump.
            others.append(sentence(problem.cause));
    }
    m_problems->setText(others.join('\n'));
    m_problems->setVisible(!others.isEmpty());
}

void Form::focusOn(const std::string& field)
{
    const auto named = std::ranges::find(m_fields, field, [](const ParamField* one) { return one->spec().name; });
    const auto sheet = std::ranges::find(m_sheets, field, [](const Sheet* one) { return one->source().name; });
    if (named != m_fields.end())
        (*named)->setFocus(Qt::TabFocusReason);
    else if (sheet != m_sheets.end())
        (*sheet)->focusOnProblem();
    else if (!m_fields.empty())
        m_fields.front()->setFocus(Qt::TabFocusReason);
}

ParameterScope Form::scope() const
{
    return {m_document.level().parameters, m_document.level().file.parent_path()};
}

void Form::add(QWidget* widget)
{
    m_column->insertWidget(m_column->count() - 1, widget);
}

void Form::addProblemLabel()
{
    add(m_problems);
    m_problems->hide();
}

void Form::addHeading(const QString& text)
{
    QLabel* heading = makeLabel(text, "heading");
    heading->setContentsMargins(0, 8, 0, 0);
    add(heading);
}

ParamField* Form::addField(const ParamSpec& spec, Binding binding)
{
    auto* field = new ParamField(spec, std::move(binding), m_document.level().file.parent_path());
    connect(field, &ParamField::scrubbingChanged, this, &Form::scrubbingChanged);
    add(field);
    m_fields.push_back(field);
    const int wanted = std::clamp(field->labelWidth() + 8, narrowestLabel, widestLabel);
    if (wanted > m_labelWidth) {
        m_labelWidth = wanted;
        for (ParamField* other : m_fields)
            other->setLabelWidth(wanted);
    }
    field->setLabelWidth(m_labelWidth);
    return field;
}

void Form::addSheet(SheetSource source)
{
    add(m_sheets.emplace_back(new Sheet(std::move(source))));
}

Value valueIn(const Fields& fields, const std::string& name)
{
    const Value* value = fields.find(name);
    return value ? *value : Value();
}

std::vector<std::string> namesIn(const Fields& fields)
{
    std::vector<std::string> names;
    for (const Field& field : fields)
        names.push_back(field.name);
    return names;
}

QString evaluatedText(const Value& value, const ParameterScope& scope)
{
    const Value numbers = value.isNull() ? value : evaluated(value, scope);
    if (numbers == value)
        return {};
    const bool hasRows = numbers.list() && std::ranges::all_of(*numbers.list(), &Value::list);
    const QString text = textOfValue(hasRows ? ParamKind::Matrix : ParamKind::Numbers, numbers);
    return text.size() > longestResult ? text.left(longestResult) + "…" : text;
}

} // namespace understudy
