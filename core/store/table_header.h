#pragma once

#include "core/store/row_reader.h"

#include <optional>
#include <string>

namespace understudy {

/// How a table is laid out, as the rows above its data tell.
struct TableHeader {
    RowReader data; ///< Its next row is the first of the data.
    char separator = ',';
    std::size_t row = 0;
    std::vector<std::string> names;
    std::size_t timeColumn = 0;
    std::optional<std::size_t> dateColumn; ///< Where dates stand apart from clock times.
    bool stamped = false;                  ///< Whether times are dates or clock times, not numbers.
    double unitSeconds = 1;                ///< The time's unit is `unitSeconds / unitParts` seconds.
    double unitParts = 1;

    /// The column of that name, in any letter case and with or without a unit. Throws Error unless there is just one.
    std::size_t column(std::string_view name) const;
    /// The names after the time's.
    std::vector<std::string> signalNames() const;
    /// Whether a row among the data is a comment, a ruled line or the header again.
    bool isDecoration(const std::vector<std::string_view>& cells) const;

    // For messages.
    std::string cellPlace(std::size_t dataRow, std::size_t index) const;
    std::string wrongWidth(std::size_t dataRow, std::size_t cells) const;
};

/// Finds the header below any titles. `text` outlives the result. Throws Error.
TableHeader findHeader(std::string_view text);

} // namespace understudy
