#include "core/store/table_header.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/store/cell_numbers.h"
#include "core/store/time_stamps.h"

#include <QString>

#include <algorithm>

namespace understudy {
namespace {

using Cells = std::vector<std::string_view>;

constexpr std::size_t mostTitleRows = 1000;
constexpr std::size_t mostColumns = 100'000;

std::string folded(std::string_view text)
{
    return QString::fromUtf8(text).normalized(QString::NormalizationForm_KC).toCaseFolded().simplified().toStdString();
}

struct Label {
    std::string name;
    std::string unit;
};

/// Splits `Time (ms)` or `Time [ms]`, and folds the letter case.
Label labelOf(std::string_view cell)
{
    const std::string text = folded(cell);
    const std::size_t open = text.ends_with(')') ? text.rfind('(') : text.ends_with(']') ? text.rfind('[') : text.npos;
    if (open == text.npos)
        return {text, {}};
    return {std::string(trimmed(text.substr(0, open))),
            std::string(trimmed(text.substr(open + 1, text.size() - open - 2)))};
}

struct TimeUnit {
    std::vector<std::string_view> spellings;
    double seconds;
    double parts;
};

const TimeUnit* findTimeUnit(std::string_view unit)
{
    static const std::vector<TimeUnit> units{
        {{"s", "sec", "secs", "second", "seconds"}, 1, 1},
        {{"ms", "msec", "millisecond", "milliseconds"}, 1, 1e3},
        {{"us", "\xCE\xBCs", "usec", "microsecond", "microseconds"}, 1, 1e6},
        {{"ns", "nsec", "nanosecond", "nanoseconds"}, 1, 1e9},
        {{"ps", "picosecond", "picoseconds"}, 1, 1e12},
        {{"min", "mins", "minute", "minutes"}, 60, 1},
        {{"h", "hr", "hrs", "hour", "hours"}, 3600, 1},
        {{"d", "day", "days"}, 86400, 1},
    };
    for (const TimeUnit& candidate : units) {
        if (std::ranges::count(candidate.spellings, unit) > 0)
            return &candidate;
    }
    return nullptr;
}

/// Also splits `time_ms`, `t/ms` and `time in ms`.
Label timeLabelOf(std::string_view cell)
{
    Label label = labelOf(cell);
    const std::size_t cut = label.name.find_last_of("_/ ");
    if (!label.unit.empty() || cut == std::string::npos || !findTimeUnit(label.name.substr(cut + 1)))
        return label;
    std::string_view name = trimmed(std::string_view(label.name).substr(0, cut));
    for (const std::string_view link : {" in", " /"})
        name.remove_suffix(name.ends_with(link) ? link.size() : 0);
    return {std::string(name), label.name.substr(cut + 1)};
}

std::optional<std::size_t> findTimeColumn(const std::vector<std::string>& names)
{
    // Best first: beside `time`, a column `T` is something else.
    static constexpr std::string_view known[] = {"time",      "timestamp",    "time stamp", "datetime", "date time",
                                                 "date/time", "elapsed time", "zeit",       "t",        "date"};
    std::optional<std::size_t> best;
    const std::string_view* bestRank = std::end(known);
    for (std::size_t i = 0; i < names.size(); ++i) {
        if (const std::string_view* rank = std::ranges::find(known, timeLabelOf(names[i]).name); rank < bestRank) {
            best = i;
            bestRank = rank;
        }
    }
    return best;
}

std::vector<std::string> namesIn(const Cells& cells, char separator)
{
    std::vector<std::string> names;
    for (std::string_view cell : cells) {
        if (names.empty() && (cell.starts_with('#') || cell.starts_with('%'))) {
            cell = trimmed(cell.substr(1));
            if (cell.empty() && separator == ' ')
                continue;
        }
        if (cell.size() > 1 && cell[0] == '\'' && std::string_view("=+-@'").find(cell[1]) != std::string_view::npos)
            cell.remove_prefix(1); // What keeps a spreadsheet from taking the name for a formula.
        const std::string name = QString::fromUtf8(cell).replace("\"\"", "\"").toStdString();
        if (separator == ' ' && !names.empty() && (name.starts_with('(') || name.starts_with('[')))
            names.back() += ' ' + name;
        else
            names.push_back(name);
    }
    return names;
}

bool isValue(std::string_view cell)
{
    return cellNumber(cell) || TimeStamps::isStamp(cell);
}

/// The next row of `reader` as a header, if it names a time column under one of the separators.
std::optional<TableHeader> headerAt(const RowReader& reader)
{
    std::optional<TableHeader> best;
    Cells cells;
    for (const char separator : {',', ';', '\t', '|', ' '}) {
        TableHeader header{.data = reader, .separator = separator};
        if (!header.data.next(separator, cells) || (separator == ' ' && best && best->names.size() > 1))
            continue;
        header.row = header.data.row();
        if (cells.size() > mostColumns)
            throw Error("row " + std::to_string(header.row) + " has more than the limit of " +
                        std::to_string(mostColumns) + " columns");
        header.names = namesIn(cells, separator);
        const std::optional<std::size_t> time = findTimeColumn(header.names);
        if (time && (!best || (header.names.size() > best->names.size() && separator != ' '))) {
            header.timeColumn = *time;
            best = std::move(header);
        }
    }
    return best;
}

void setTimeUnit(TableHeader& header, const std::string& unit, std::size_t row)
{
    const TimeUnit* known = findTimeUnit(unit);
    if (!known)
        throw Error("row " + std::to_string(row) + ": the time's unit " + inQuotes(unit) +
                    " is none of s, ms, us, ns, ps, min, h and d");
    header.unitSeconds = known->seconds;
    header.unitParts = known->parts;
}

/// Reads on to the first row of data. If something else comes first, this may have been a title: returns what is wrong.
std::optional<std::string> reachData(TableHeader& header)
{
    std::string unit = timeLabelOf(header.names[header.timeColumn]).unit;
    std::size_t unitRow = header.row;
    Cells cells;
    int textRows = 0;
    for (RowReader ahead = header.data; ahead.next(header.separator, cells); header.data = ahead) {
        if (header.isDecoration(cells))
            continue;
        const std::string_view time = header.timeColumn < cells.size() ? cells[header.timeColumn] : "";
        if (isValue(time)) {
            if (header.separator == ' ' && cells.size() != header.names.size())
                return header.wrongWidth(ahead.row(), cells.size());
            header.stamped = !cellNumber(time);
            if (!header.stamped && !unit.empty())
                setTimeUnit(header, unit, unitRow);
            return {};
        }
        if (++textRows > 3 || std::ranges::any_of(cells, isValue) || headerAt(header.data))
            return header.cellPlace(ahead.row(), header.timeColumn) + inQuotes(time) +
                   " is not a finite number, a date or hh:mm:ss";
        const Label label = labelOf(time);
        const std::string& stated = label.unit.empty() ? label.name : label.unit;
        if (findTimeUnit(stated) || (unit.empty() && label.name.empty())) {
            unit = stated;
            unitRow = ahead.row();
        }
    }
    return "has no rows below the header in row " + std::to_string(header.row);
}

} // namespace

std::string TableHeader::cellPlace(std::size_t dataRow, std::size_t index) const
{
    return "row " + std::to_string(dataRow) + ", column " + inQuotes(names[index]) + ": ";
}

std::string TableHeader::wrongWidth(std::size_t dataRow, std::size_t cells) const
{
    return "row " + std::to_string(dataRow) + " has " + std::to_string(cells) + " cells, but the header in row " +
           std::to_string(row) + " has " + std::to_string(names.size());
}

std::size_t TableHeader::column(std::string_view name) const
{
    const std::string wanted = folded(name);
    // The closest spelling that any column has decides.
    for (int looseness = 0; looseness < 3; ++looseness) {
        std::vector<std::size_t> found;
        for (std::size_t i = 0; i < names.size(); ++i) {
            const auto matches = [&] {
                if (looseness < 2)
                    return looseness == 0 ? names[i] == name : folded(names[i]) == wanted;
                const Label label = labelOf(names[i]);
                return label.name == wanted || (label.name == "v" && label.unit == wanted); // SPICE writes v(out).
            };
            if (i != timeColumn && matches())
                found.push_back(i);
        }
        if (found.size() > 1)
            throw Error("row " + std::to_string(row) + ": columns " + std::to_string(found[0] + 1) + " and " +
                        std::to_string(found[1] + 1) + " could both be " + inQuotes(name));
        if (!found.empty())
            return found[0];
    }
    throw Error("row " + std::to_string(row) + " names no column " + inQuotes(name) + ", only " + listed(names) +
                suggestion(name, names));
}

std::vector<std::string> TableHeader::signalNames() const
{
    std::vector<std::string> signalColumns;
    for (std::size_t i = timeColumn + 1; i < names.size(); ++i) {
        if (!names[i].empty() && i != dateColumn)
            signalColumns.push_back(names[i]);
    }
    return signalColumns;
}

bool TableHeader::isDecoration(const Cells& cells) const
{
    const auto isRule = [](std::string_view cell) { return cell.find_first_not_of("-=\f") == std::string_view::npos; };
    // `#N/A` and its like are a spreadsheet's failed values, and no comments.
    const bool isComment = cells[0].starts_with('#') && !cells[0].ends_with('!') && !cells[0].ends_with('?') &&
                           !cells[0].starts_with("#N/A") && !cells[0].starts_with("###");
    return isComment || std::ranges::all_of(cells, isRule) || std::ranges::equal(cells, names);
}

TableHeader findHeader(std::string_view text)
{
    if (text.starts_with("PK\x03\x04"))
        throw Error("is a workbook or an archive; save the sheet as CSV");
    std::optional<std::string> fault;
    RowReader reader(text);
    Cells cells;
    for (std::size_t count = 0; count < mostTitleRows; ++count) {
        if (std::optional<TableHeader> header = headerAt(reader)) {
            fault = reachData(*header);
            if (!fault) {
                for (std::size_t i = 0; header->stamped && i < header->names.size(); ++i) {
                    if (i != header->timeColumn && labelOf(header->names[i]).name == "date")
                        header->dateColumn = i;
                }
                return std::move(*header);
            }
        }
        if (!reader.next('\n', cells))
            break;
    }
    if (fault)
        throw Error(*fault);
    throw Error(reader.row() == 0 ? "is empty" : "has no header row that names a \"time\" column");
}

} // namespace understudy
