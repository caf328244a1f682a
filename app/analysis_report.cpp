#include "app/analysis_report.h"

#include "app/assessment_report.h"
#include "core/base/text.h"

#include <algorithm>
#include <cmath>

namespace understudy {
namespace {

using Rows = std::vector<std::vector<std::string>>;

constexpr std::size_t mostRows = 40;
constexpr std::size_t widestMatrix = 10;

Value::List sharesList(const std::vector<TimeShare>& shares)
{
    Value::List list;
    for (const TimeShare& share : shares) {
        Fields fields{
            {"block", share.block}, {"seconds", share.seconds}, {"share", share.share}, {"measured", share.isMeasured}};
        if (!share.parts.empty())
            fields.set("blocks", sharesList(share.parts));
        list.emplace_back(std::move(fields));
    }
    return list;
}

Fields byName(const std::vector<NamedValue>& values)
{
    std::vector<Field> fields;
    fields.reserve(values.size());
    for (const auto& [name, value, block] : values)
        fields.push_back({name, value});
    return Fields(std::move(fields));
}

Fields pointFields(const PointValues& point)
{
    return {{"time", point.time},
            {"inputs", byName(point.inputs)},
            {"states", byName(point.states)},
            {"outputs", byName(point.outputs)}};
}

Fields withPoles(Fields fields, const Poles& poles)
{
    Value::List list;
    for (const Pole& pole : poles.all) {
        list.emplace_back(Fields{{"real", pole.s.real()},
                                 {"imag", pole.s.imag()},
                                 {"frequency", pole.hertz()},
                                 {"damping", pole.damping()}});
    }
    fields.set("poles", std::move(list));
    fields.set("stability", nameOf(poles.stability));
    fields.set("verdict", poles.verdict);
    fields.set("notes", Value::List(poles.notes.begin(), poles.notes.end()));
    return fields;
}

struct NamedMatrix {
    std::string name;
    std::vector<int> rows;
    std::vector<int> columns;
};

std::vector<NamedMatrix> matricesOf(const LinearModel& model)
{
    return {{"A", model.states(), model.states()},
            {"B", model.states(), model.inputs()},
            {"C", model.outputs(), model.states()},
            {"D", model.outputs(), model.inputs()}};
}

/// A heading and its rows, in columns that line up.
std::string tabulated(const Rows& rows, std::size_t most = mostRows)
{
    const auto letters = [](const std::string& text) {
        return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
    };
    const auto shown = std::span(rows).first(std::min(rows.size() - 1, most) + 1);
    std::vector<std::ptrdiff_t> widths(rows[0].size());
    for (const auto& row : shown) {
        for (std::size_t k = 0; k < row.size(); ++k)
            widths[k] = std::max(widths[k], letters(row[k]));
    }
    std::string text;
    for (const auto& row : shown) {
        for (std::size_t k = 0; k < row.size(); ++k) {
            const std::string gap(widths[k] - letters(row[k]), ' ');
            text += k == 0 ? "\n" + row[k] + gap : "  " + gap + row[k];
        }
    }
    if (shown.size() < rows.size())
        text += "\n… and " + std::to_string(rows.size() - shown.size()) + " more; --json gives them all";
    return rows.size() > 1 ? "\n" + text : "";
}

void addShares(Rows& rows, const std::vector<TimeShare>& shares, const std::string& indent)
{
    for (const TimeShare& share : shares) {
        if (share.share < 0.001)
            break;
        rows.push_back({indent + share.block, percentText(share.share), durationText(share.seconds),
                        share.isMeasured ? "measured" : "estimated"});
        addShares(rows, share.parts, indent + "  ");
    }
}

std::string valuesText(const std::string& heading, const std::vector<NamedValue>& values)
{
    Rows rows{{heading, "value"}};
    for (const auto& [name, value, block] : values)
        rows.push_back({name, roundedText(value, 10)});
    return tabulated(rows);
}

std::string verdictText(const Poles& poles)
{
    std::string text = "\n" + poles.verdict;
    for (const std::string& note : poles.notes)
        text += "\n" + note;
    return text;
}

std::string polesText(const Poles& poles)
{
    Rows rows{{"Pole", "frequency", "damping"}};
    for (const Pole& pole : poles.all) {
        if (pole.s.imag() < 0)
            continue;
        rows.push_back(
            {roundedText(pole.s.real()) + (pole.s.imag() > 0 ? " ± " + roundedText(pole.s.imag()) + "i" : ""),
             roundedText(pole.hertz(), 4) + " Hz", pole.s == 0.0 ? "-" : roundedText(pole.damping(), 4)});
    }
    return tabulated(rows);
}

std::string matrixText(const LinearModel& model, const NamedMatrix& matrix)
{
    Rows rows{{matrix.name}};
    for (const int column : matrix.columns)
        rows[0].push_back(model.slopes.quantities[column].name);
    for (const std::vector<double>& values : model.matrix(matrix.rows, matrix.columns)) {
        rows.push_back({model.slopes.quantities[matrix.rows[rows.size() - 1]].name});
        for (const double value : values)
            rows.back().push_back(roundedText(value));
    }
    return matrix.columns.empty() ? "" : tabulated(rows);
}

} // namespace

Fields reportFields(const Profile& profile)
{
    return {{"seconds", profile.seconds},
            {"method", profile.method},
            {"steps", static_cast<double>(profile.steps)},
            {"events", static_cast<double>(profile.events)},
            {"blocks", sharesList(profile.blocks)}};
}

Fields reportFields(const SteadyState& steady)
{
    return withPoles(pointFields(steady), steady.poles);
}

Fields reportFields(const LinearModel& model)
{
    const auto names = [&](const std::vector<int>& chosen) {
        Value::List list;
        for (const int i : chosen)
            list.emplace_back(model.slopes.quantities[i].name);
        return list;
    };
    Fields fields{{"point", pointFields(model.point)},
                  {"period", model.period},
                  {"states", names(model.states())},
                  {"inputs", names(model.inputs())},
                  {"outputs", names(model.outputs())}};
    std::vector<NamedValue> delays;
    for (const int i : model.slopes.ofKind(Quantity::Kind::Delay))
        delays.push_back({model.slopes.quantities[i].name, model.slopes.quantities[i].seconds});
    fields.set("delays", byName(delays));
    for (const NamedMatrix& matrix : matricesOf(model)) {
        Value::List rows;
        for (const std::vector<double>& row : model.matrix(matrix.rows, matrix.columns))
            rows.emplace_back(Value::List(row.begin(), row.end()));
        fields.set(matrix.name, std::move(rows));
    }
    std::vector<NamedValue> gains;
    for (std::size_t c = 0; c < model.response.channels.size(); ++c)
        gains.push_back({model.response.channels[c], model.response.dcGains[c]});
    fields.set("dc_gain", byName(gains));
    return withPoles(std::move(fields), model.poles);
}

std::string reportText(const Profile& profile)
{
    Rows rows{{"Block", "share", "time", "how"}};
    addShares(rows, profile.blocks, "");
    return "Solved in " + durationText(profile.seconds) + ", in " + std::to_string(profile.steps) + " steps with " +
           std::to_string(profile.events) + " events." + tabulated(rows);
}

std::string reportText(const SteadyState& steady)
{
    return "Steady state with the sources held at t = " + roundedText(steady.time) + " s." + verdictText(steady.poles) +
           valuesText("Inport", steady.inputs) + valuesText("Outport", steady.outputs) +
           valuesText("State", steady.states);
}

std::string reportText(const LinearModel& model)
{
    Rows gains{{"Output/input", "DC gain"}};
    for (std::size_t c = 0; c < model.response.channels.size(); ++c)
        gains.push_back({model.response.channels[c], roundedText(model.response.dcGains[c])});
    std::string text = "Linearised " + model.where() + "." + verdictText(model.poles) + polesText(model.poles);
    text += tabulated(gains);
    if (std::max(model.states().size(), model.inputs().size()) > widestMatrix)
        return text + "\n\n--json gives A, B, C and D.";
    for (const NamedMatrix& matrix : matricesOf(model))
        text += matrixText(model, matrix);
    return text;
}

} // namespace understudy
