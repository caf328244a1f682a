#include "core/store/cell_numbers.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace understudy {
namespace {

std::optional<double> plainNumber(std::string_view text)
{
    double value = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    if (error != std::errc() || end != text.end() || !std::isfinite(value))
        return {};
    return value;
}

/// Whether a number with its mark at `mark` also reads as a whole one with a thousands separator, as 1,234 does.
bool couldBeGrouped(std::string_view cell, std::size_t mark)
{
    const std::size_t first = cell.find_first_of("0123456789");
    return first < mark && mark - first <= 3 && cell[first] != '0' && cell.size() == mark + 4 &&
           cell.find_first_of("eE") == std::string_view::npos;
}

} // namespace

std::optional<double> cellNumber(std::string_view cell)
{
    if (const std::optional<double> value = plainNumber(cell))
        return value;
    constexpr std::string_view minusSign = "\xE2\x88\x92";
    const bool negative = cell.starts_with(minusSign);
    const std::size_t sign = negative ? minusSign.size() : cell.starts_with('+') ? 1 : 0;
    cell.remove_prefix(sign);
    char text[64];
    if (cell.size() > sizeof text || (sign > 0 && cell.starts_with('-')))
        return {};
    std::ranges::replace_copy(cell, text, ',', '.');
    const std::optional<double> value = plainNumber({text, cell.size()});
    return value && negative ? -*value : value;
}

double CellNumbers::read(std::string_view cell, std::size_t row)
{
    const std::optional<double> value = cellNumber(cell);
    if (!value) {
        if (cell.empty())
            throw Error("the cell is empty");
        const bool grouped = cell.find_first_not_of("+-0123456789.,' ") == std::string_view::npos &&
                             cell.find_first_of(".,' ") != cell.find_last_of(".,' ");
        throw Error(inQuotes(cell) + " is not a finite number" +
                    (grouped ? "; save the table without thousands separators" : ""));
    }
    const auto found = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
    if (found == cell.end())
        return *value;
    Mark& mark = *found == '.' ? m_point : m_comma;
    if (mark.row == 0)
        mark = {std::string(cell), row};
    mark.surelyDecimal = mark.surelyDecimal || !couldBeGrouped(cell, static_cast<std::size_t>(found - cell.begin()));
    return *value;
}

void CellNumbers::checkMarks(char separator) const
{
    const auto shown = [](const Mark& mark) { return "row " + std::to_string(mark.row) + " has " + mark.example; };
    if (m_point.row > 0 && m_comma.row > 0)
        throw Error(shown(m_point) + " and " + shown(m_comma) +
                    "; save the table with one decimal mark and without thousands separators");
    // Semicolons are what spreadsheets use where the comma is the decimal mark.
    const Mark& unusual = separator == ';' ? m_point : m_comma;
    if (unusual.row > 0 && !unusual.surelyDecimal)
        throw Error(shown(unusual) + ", whose mark could be a decimal one or a thousands separator; save the table " +
                    "with commas between cells, decimal points and no thousands separators");
}

} // namespace understudy
