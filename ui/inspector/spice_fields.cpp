#include "ui/inspector/spice_fields.h"

#include "blocks/circuit/pin_roles.h"
#include "ui/common/text.h"
#include "ui/document/document.h"
#include "ui/document/edits.h"
#include "ui/inspector/block_form.h"
#include "ui/inspector/block_sheets.h"

#include <QFileInfo>

namespace understudy {
namespace {

constexpr auto input = "Input";
constexpr auto output = "Output";
constexpr auto supply = "Supply";

std::filesystem::path folderOf(const BlockForm& form)
{
    return form.document().level().file.parent_path();
}

std::vector<SubcircuitHead> subcircuitsIn(const BlockForm& form, const Value& file)
{
    try {
        return listSubcircuits(resolvePath(paramText(file), folderOf(form)));
    } catch (const Error&) {
        return {}; // The check of the diagram tells why.
    }
}

SubcircuitHead named(const std::vector<SubcircuitHead>& heads, const Value& name)
{
    const auto found = std::ranges::find(heads, lowered(paramText(name)), &SubcircuitHead::name);
    return found == heads.end() ? SubcircuitHead() : *found;
}

Fields recordOf(const BlockForm& form, const std::string& param)
{
    const Value value = form.value(param);
    return value.fields() ? *value.fields() : Fields();
}

/// Pin, role and volts for each name that the block lists.
Cells listedPins(const BlockForm& form)
{
    Cells rows;
    for (const Value& pin : itemsOf(form.value("inputs")))
        rows.append({cellOfValue(pin), input, {}});
    for (const Value& pin : itemsOf(form.value("outputs")))
        rows.append({cellOfValue(pin), output, {}});
    for (const Field& pin : recordOf(form, "supplies"))
        rows.append({toQt(pin.name), supply, cellOfValue(pin.value)});
    return rows;
}

qsizetype rowOf(const Cells& rows, const QString& pin)
{
    const auto isIt = [&](const QStringList& row) { return row[0].compare(pin, Qt::CaseInsensitive) == 0; };
    return std::ranges::find_if(rows, isIt) - rows.begin();
}

/// The subcircuit's pins in its order, then inner nodes, currents and second roles.
Cells pinRows(const BlockForm& form, const std::vector<std::string>& pins)
{
    Cells listed = listedPins(form);
    Cells rows;
    for (const std::string& pin : pins) {
        const qsizetype row = rowOf(listed, toQt(pin));
        rows.append(row < listed.size() ? listed.takeAt(row) : QStringList{toQt(pin), {}, {}});
    }
    return rows + listed;
}

Fields paramsOfPins(const BlockForm& form, const Cells& rows)
{
    const auto portsOf = [&](const char* role, const char* param) {
        Value::List ports;
        for (const QStringList& row : rows) {
            if (row[1] == role && !row[0].isEmpty())
                ports.emplace_back(row[0].toStdString());
        }
        // The user may have put them in another order.
        const Value::List old = itemsOf(form.value(param));
        std::ranges::stable_sort(ports, {},
                                 [&](const Value& port) { return std::ranges::find(old, port) - old.begin(); });
        return ports;
    };
    Fields supplies;
    for (const QStringList& row : rows) {
        if (row[1] == supply && !row[0].isEmpty())
            supplies.set(row[0].toStdString(), row[2].isEmpty() ? Value(0) : valueOfCell(row[2]));
    }
    return {{"inputs", portsOf(input, "inputs")}, {"outputs", portsOf(output, "outputs")}, {"supplies", supplies}};
}

/// Pins that it shares with the subcircuit before keep their roles.
void choose(BlockForm& form, const Value& file, const SubcircuitHead& head)
{
    const PinRoles guess = guessRoles(head.pins);
    Cells rows;
    for (const std::string& pin : guess.inputs)
        rows.append({toQt(pin), input, {}});
    for (const std::string& pin : guess.outputs)
        rows.append({toQt(pin), output, {}});
    for (const auto& [pin, volts] : guess.supplies)
        rows.append({toQt(pin), supply, cellOfValue(volts)});
    const Cells old = listedPins(form);
    for (QStringList& row : rows)
        row = old.value(rowOf(old, row[0]), row);

    Fields changes{{"subckt", head.name}, {"file", file}};
    for (const Field& param : paramsOfPins(form, rows))
        changes.set(param.name, param.value);
    form.set(changes);
}

void addNetlistFields(BlockForm& form, const BlockType& type, const std::vector<SubcircuitHead>& heads)
{
    Binding file = form.bindingFor("file");
    file.write = [&form](const Value& chosen, int) {
        const std::vector<SubcircuitHead> offered = subcircuitsIn(form, chosen);
        // The same subcircuit in another file, as after a move, keeps all its settings.
        if (offered.empty() || !named(offered, form.value("subckt")).name.empty()) {
            form.set({{"file", chosen}});
            return;
        }
        const auto whole = std::ranges::find(offered, false, &SubcircuitHead::isPart);
        choose(form, chosen, whole == offered.end() ? offered.front() : *whole);
    };
    form.addField(*type.findParam("file"), std::move(file));

    ParamSpec spec = *type.findParam("subckt");
    for (const SubcircuitHead& head : heads)
        spec.choices.push_back(head.name);
    spec.kind = heads.empty() ? ParamKind::Text : ParamKind::Choice;
    Binding subckt = form.bindingFor("subckt");
    if (!heads.empty())
        subckt.write = [&form, heads](const Value& name, int) {
            if (const SubcircuitHead head = named(heads, name); head.name.empty())
                form.set({{"subckt", name}});
            else
                choose(form, form.value("file"), head);
        };
    form.addField(spec, std::move(subckt));
}

void addPins(BlockForm& form, const std::vector<std::string>& pins)
{
    const auto read = [&form, pins] { return pinRows(form, pins); };
    const auto write = [&form, read](Cells rows) {
        // Giving a pin a voltage makes it a supply.
        const Cells before = read();
        for (qsizetype row = 0; row < rows.size(); ++row) {
            if (rows.size() == before.size() && before[row][2].isEmpty() && !rows[row][2].isEmpty())
                rows[row][1] = supply;
        }
        form.set(paramsOfPins(form, rows));
    };
    const auto check = [&form](const QString& text, int, int column) {
        if (column == 1 && text.isEmpty())
            throw Error("each pin needs a role; as an output it is left open");
        return column == 2 && !text.isEmpty() ? checkNumberCell(form, text) : QString();
    };
    const auto newRow = [](const Cells& rows, int) { return QStringList{freeName(rows, "node"), output, {}}; };
    form.addHeading(Form::tr("Pins"));
    form.addSheet({"supplies",
                   {Form::tr("Pin"), Form::tr("Role"), Form::tr("Volts")},
                   read,
                   write,
                   check,
                   newRow,
                   {{1, {input, output, supply}}}});
}

void addLibraries(BlockForm& form)
{
    SheetSource sheet = recordsSheet(form, "libraries", {"file", "section"}, 2);
    sheet.titles = {Form::tr("File"), Form::tr("Section")};
    sheet.wideColumn = 0;
    sheet.check = [&form](const QString& text, int, int column) {
        if (column == 0 && !QFileInfo(resolvePath(text.toStdString(), folderOf(form))).isFile())
            throw Error("there is no such file");
        return QString();
    };
    sheet.newRow = [&form](const Cells&, int) {
        const QString file = chooseFile(form.window(), folderOf(form));
        return file.isEmpty() ? QStringList() : QStringList{file, {}};
    };
    form.addHeading(Form::tr("Model libraries"));
    form.addSheet(std::move(sheet));
}

} // namespace

void addSpiceFields(BlockForm& form, const BlockType& type)
{
    const std::vector<SubcircuitHead> heads = subcircuitsIn(form, form.value("file"));
    form.addHeading(Form::tr("Netlist"));
    addNetlistFields(form, type, heads);
    form.addParam("temperature");
    addPins(form, named(heads, form.value("subckt")).pins);
    form.addParam("inputs");
    form.addParam("outputs");
    addLibraries(form);
}

void addUnlistedSpiceParams(BlockForm& form, const std::vector<ParamSpec>& listed)
{
    const auto isListed = [listed](const std::string& name) {
        return std::ranges::count(listed, lowered(name), &ParamSpec::name) > 0;
    };
    const auto read = [&form, isListed] {
        Cells rows;
        for (const Field& param : recordOf(form, "params")) {
            if (!isListed(param.name))
                rows.append({toQt(param.name), cellOfValue(param.value)});
        }
        return rows;
    };
    const auto write = [&form, isListed](const Cells& rows) {
        Fields params;
        for (const Field& param : recordOf(form, "params")) {
            if (isListed(param.name))
                params.set(param.name, param.value);
        }
        for (const QStringList& row : rows)
            params.set(row[0].toStdString(), valueOfCell(row[1]));
        form.set({{"params", params.empty() ? Value() : Value(params)}});
    };
    const auto check = [&form](const QString& text, int, int column) {
        return column == 1 ? checkNumberCell(form, text) : QString();
    };
    const auto newRow = [](const Cells& rows, int) { return QStringList{freeName(rows, "name"), "0"}; };
    form.addHeading(Form::tr("Other parameters"));
    form.addSheet({"params", {Form::tr("Name"), Form::tr("Value")}, read, write, check, newRow});
}

Binding subcircuitBinding(BlockForm& form, const std::string& param)
{
    // SPICE ignores case, so the block may spell it another way.
    const auto keyIn = [param](const Fields& fields) {
        const auto found = std::ranges::find(fields, param, [](const Field& field) { return lowered(field.name); });
        return found == fields.end() ? param : found->name;
    };
    const auto isKey = [&form, param] {
        return form.block().params.find(param) && !form.document().info(form.block().name).type->findParam(param);
    };
    const auto read = [&form, param, keyIn, isKey] {
        const Fields params = isKey() ? form.block().params : recordOf(form, "params");
        return valueIn(params, keyIn(params));
    };
    const auto write = [&form, param, keyIn, isKey](const Value& value, int gesture) {
        Fields params = recordOf(form, "params");
        edits::setField(params, keyIn(params), value);
        form.set({isKey() ? Field{param, value} : Field{"params", params.empty() ? Value() : Value(params)}}, gesture);
    };
    return {read, write, [&form](const Value& value) { return evaluatedText(value, form.scope()); }};
}

} // namespace understudy
