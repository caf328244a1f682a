#include "ui/document/parameter_uses.h"

#include "ui/common/text.h"

#include <QRegularExpression>

namespace understudy::edits {
namespace {

/// Not the suffix of a number, nor a function. As in the parser, anything beyond ASCII is a letter.
const QRegularExpression& namePattern()
{
    static const QRegularExpression pattern(R"((?<![\w.[:^ascii:]])[A-Za-z_[:^ascii:]][\w[:^ascii:]]*+(?!\s*\())");
    return pattern;
}

QString asOperand(const Value& value)
{
    static const QRegularExpression single(R"(^[\w.]+$)");
    const QString text = toQt(paramText(value));
    return single.match(text).hasMatch() ? text : '(' + text + ')';
}

bool holdsExpressions(const ParamSpec* spec, const std::string& name)
{
    if (!spec)
        return name != "file";
    return spec->kind != ParamKind::Flag && spec->kind != ParamKind::Text && spec->kind != ParamKind::Choice &&
           spec->kind != ParamKind::File && spec->kind != ParamKind::Names;
}

/// A formula stays text.
Value inFormula(const Value& formula, const Substitution& replace, const Names& signals)
{
    if (!formula.text())
        return formula;
    return paramText(substituted(
        formula, [&](const std::string& name) { return signals.contains(name) ? Value() : replace(name); }));
}

Value throughout(const Value& value, const Substitution& replace, const Names& signals, bool isListed)
{
    if (const Value::List* list = value.list()) {
        Value::List items;
        for (const Value& item : *list)
            items.push_back(throughout(item, replace, signals, true));
        return items;
    }
    if (!value.fields())
        return substituted(value, replace);
    Fields record = *value.fields();
    for (const auto& [key, entry] : *value.fields()) {
        if (isListed && (key == "der" || key == "value"))
            record.set(key, inFormula(entry, replace, signals));
        else if (!isListed || (key != "name" && key != "file" && key != "section"))
            record.set(key, throughout(entry, replace, signals, false));
    }
    return record;
}

Substitution notingIn(Names& names)
{
    return [&names](const std::string& name) {
        names.insert(name);
        return Value();
    };
}

} // namespace

Value substituted(const Value& expression, const Substitution& replace)
{
    if (!expression.text())
        return expression;
    const QString text = toQt(*expression.text());
    QString result;
    qsizetype copied = 0;
    for (const QRegularExpressionMatch& name : namePattern().globalMatch(text)) {
        Value replacement = replace(name.captured().toStdString());
        if (replacement.isNull())
            continue;
        if (name.captured() == text.trimmed())
            return replacement;
        result += text.mid(copied, name.capturedStart() - copied) + asOperand(replacement);
        copied = name.capturedEnd();
    }
    return copied == 0 ? expression : Value((result + text.mid(copied)).toStdString());
}

void substitute(Block& block, const Substitution& replace, const Registry& registry)
{
    const BlockType* type = registry.find(block.type);
    const Names signals = ownSignalsOf(block, registry);
    for (const auto& [name, value] : Fields(block.params)) {
        const ParamSpec* spec = type ? type->findParam(name) : nullptr;
        if (spec && spec->kind == ParamKind::Formula)
            block.params.set(name, inFormula(value, replace, signals));
        else if (holdsExpressions(spec, name))
            block.params.set(name, throughout(value, replace, signals, false));
    }
}

Names namesUsedBy(const Value& expression)
{
    Names names;
    substituted(expression, notingIn(names));
    return names;
}

Names namesUsedBy(Block block, const Registry& registry)
{
    Names names;
    substitute(block, notingIn(names), registry);
    return names;
}

Names parameterNamesIn(const Diagram& diagram)
{
    Names names{"t", "pi", "file", "diagram"};
    for (const Field& parameter : diagram.parameters)
        names.insert(parameter.name);
    return names;
}

Names ownSignalsOf(const Block& block, const Registry& registry)
{
    Names names;
    const BlockType* type = registry.find(block.type);
    for (const char* param : {"inputs", "states"}) {
        const ParamSpec* spec = type ? type->findParam(param) : nullptr;
        if (!spec)
            continue;
        const Value* given = block.params.find(param);
        const Value::List* list = (given ? *given : spec->defaultValue).list();
        for (const Value& item : list ? *list : Value::List()) {
            const Value* name = item.fields() ? item.fields()->find("name") : &item;
            if (name && name->text())
                names.insert(*name->text());
        }
    }
    return names;
}

} // namespace understudy::edits
