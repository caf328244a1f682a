#include "core/base/bounded_table.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace understudy {

BoundedTable::BoundedTable(const std::vector<std::string>& names, std::size_t mostRows)
    // With the four to spare, a lone pulse keeps all its corners.
    : m_rowsOfStretch(2 * names.size() + 6), m_mostRows(std::max(mostRows, 128 * m_rowsOfStretch))
{
    for (const std::string& name : names)
        m_table.columns.push_back({name});
}

void BoundedTable::add(double time, std::span<const double> values)
{
    const auto last = [](const Column& column) { return column.values.back(); };
    if (!m_table.time.empty() && time == m_table.time.back() &&
        std::ranges::equal(values, m_table.columns, {}, {}, last))
        return;
    if (m_table.time.size() == m_mostRows)
        thin();
    m_table.time.push_back(time);
    for (std::size_t k = 0; k < values.size(); ++k)
        m_table.columns[k].values.push_back(values[k] + 0.0); // Turns −0 into 0.
}

/// Leaves at most about half of the rows.
void BoundedTable::thin()
{
    std::vector<double>& time = m_table.time;
    const double origin = time.front();
    const double stretches = static_cast<double>(m_mostRows) / static_cast<double>(2 * m_rowsOfStretch);
    // With a power of two, each stretch of a later pass is made of whole ones of this.
    const double length = std::exp2(std::ceil(std::log2(std::max((time.back() - origin) / stretches, 1e-300))));
    std::vector<std::size_t> rows;
    std::size_t kept = 0;
    for (std::size_t first = 0, end = 0; first < time.size(); first = end) {
        const double next = origin + (std::floor((time[first] - origin) / length) + 1) * length;
        while (++end < time.size() && (time[end] < next || time[end] == time[first])) {
        }
        if (end - first <= m_rowsOfStretch) {
            rows.resize(end - first);
            std::iota(rows.begin(), rows.end(), first);
        } else {
            rows = {first, end - 1};
            for (const Column& column : m_table.columns) {
                const double* values = column.values.data();
                std::size_t low = first;
                std::size_t high = first;
                for (std::size_t row = first; row < end; ++row) {
                    low = values[row] < values[low] || std::isnan(values[low]) ? row : low;
                    high = values[row] > values[high] || std::isnan(values[high]) ? row : high;
                }
                rows.insert(rows.end(), {low, high});
            }
            std::ranges::sort(rows);
            rows.erase(std::unique(rows.begin(), rows.end()), rows.end());
        }
        for (const std::size_t row : rows) {
            time[kept] = time[row];
            for (Column& column : m_table.columns)
                column.values[kept] = column.values[row];
            ++kept;
        }
    }
    time.resize(kept);
    for (Column& column : m_table.columns)
        column.values.resize(kept);
    m_isThinned = true;
}

} // namespace understudy
