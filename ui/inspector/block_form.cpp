#include "ui/inspector/block_form.h"

#include "core/base/error.h"
#include "core/compile/compile.h"
#include "core/diagram/hierarchy.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/document.h"
#include "ui/document/edits.h"

#include <QLabel>
#include <QLineEdit>

namespace understudy {
namespace {

/// Its inner diagram is no text to type.
constexpr auto diagramParam = "diagram";

} // namespace

BlockForm::BlockForm(Document& document, const std::string& block)
    : Form(document), m_block(block), m_type(document.level().find(block)->type), m_name(new QLineEdit(toQt(block))),
      m_problem(makeLabel({}, "problem")), m_surrogate(makeLabel({}, "good"))
{
    const BlockType* type = document.info(block).type;
    m_name->setObjectName("blockName");
    m_name->setToolTip(tr("Rename"));
    setRole(m_name, "title");
    connect(m_name, &QLineEdit::textEdited, this, &BlockForm::checkName);
    connect(m_name, &QLineEdit::editingFinished, this, &BlockForm::rename);
    add(m_name);
    add(makeLabel(toQt(type ? m_type + "\n" + type->summary : m_type), "muted"));
    add(m_problem);
    add(m_surrogate);

    const auto read = [this] {
        Fields params = this->document().level().find(m_block)->params;
        params.erase(diagramParam);
        return params;
    };
    const auto write = [this](const std::string& param, const Value& value) {
        this->document().edit(tr("Set %1").arg(toQt(param)), [&](Diagram& diagram) {
            edits::setParam(diagram, m_block, param, value, this->document().registry());
        });
    };
    const Binding binding{read, write, std::bind_front(&BlockForm::check, this)};
    std::vector<ParamSpec> specs = type ? type->params : std::vector<ParamSpec>();
    std::erase_if(specs, [](const ParamSpec& spec) { return spec.name == diagramParam; });
    if (!specs.empty())
        addHeading(tr("Parameters"));
    addFields(specs, binding);
    if (type && type->openParams)
        addNewValueLine(binding);
}

bool BlockForm::follow()
{
    const Block* block = document().level().find(m_block);
    if (!block || block->type != m_type)
        return false;
    checkName();
    m_surrogate->setText(tr("Its surrogate runs in its place."));
    m_surrogate->setToolTip(asRichText(toQt(block->surrogate)));
    m_surrogate->setVisible(!block->surrogate.empty());
    return followFields();
}

void BlockForm::commit()
{
    Form::commit();
    rename();
}

QString BlockForm::check(const std::string& param, const Value& value) const
{
    const Diagram& diagram = document().level();
    const BlockType* type = document().registry().find(m_type);
    if (!type || value.isNull())
        return {};
    // Alone, so that one field never shows another's mistake.
    const Block alone{.name = m_block, .type = m_type, .params = {{param, value}}};
    checkParams({alone, *type, ParameterScope(diagram.parameters, diagram.file.parent_path())});
    const ParamSpec* spec = type->findParam(param);
    if (spec && spec->kind == ParamKind::Formula) {
        Diagram trial = edits::extract(diagram, {m_block});
        trial.blocks.front().params.set(param, value);
        compile(isolateBlock(trial, m_block, document().registry()), document().registry());
    }
    const bool numeric = spec && (spec->kind == ParamKind::Number || spec->kind == ParamKind::Integer);
    return numeric ? evaluatedText(value, diagram.parameters) : QString();
}

void BlockForm::checkName()
{
    std::string problem = document().info(m_block).problem;
    // One that begins with a parameter's name is shown under its field.
    if (document().level().find(m_block)->params.find(problem.substr(0, problem.find(": "))))
        problem.clear();
    try {
        edits::checkNewName(document().level(), m_block, m_name->text().trimmed().toStdString());
    } catch (const Error& error) {
        problem = error.cause();
    }
    m_problem->setText(toQt(problem));
    m_problem->setVisible(!problem.empty());
}

void BlockForm::rename()
{
    const std::string from = m_block;
    const std::string to = m_name->text().trimmed().toStdString();
    m_name->setText(toQt(from));
    if (to == from)
        return;
    try {
        document().edit(tr("Rename"), [&](Diagram& diagram) { edits::rename(diagram, from, to); });
        Q_EMIT renamed(from, to);
    } catch (const Error& error) {
        m_problem->setText(tr("Not renamed: %1").arg(toQt(error.cause())));
    }
}

} // namespace understudy
