#pragma once

#include "core/base/table.h"

#include <span>

namespace understudy {

/// A table that takes any number of rows and holds at most so many. Past that, of each short stretch of time it keeps
/// the first and last rows and those with a column's lowest or highest value, so that no spike is lost.
class BoundedTable {
public:
    /// A `mostRows` that would leave fewer than 64 stretches is raised.
    BoundedTable(const std::vector<std::string>& names, std::size_t mostRows);

    /// A row that only repeats the last is left out. Times never decrease.
    void add(double time, std::span<const double> values);
    bool isThinned() const { return m_isThinned; }
    Table& table() { return m_table; }

private:
    void thin();

    Table m_table;
    std::size_t m_rowsOfStretch;
    std::size_t m_mostRows;
    bool m_isThinned = false;
};

} // namespace understudy
