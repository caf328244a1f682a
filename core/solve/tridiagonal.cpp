#include "core/solve/linear_methods.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace understudy {

std::vector<int> chainOrder(const SparsePattern& pattern)
{
    constexpr int none = -1;
    std::vector<std::array<int, 2>> neighbours(pattern.size, {none, none});
    bool forks = false;
    const auto link = [&](int from, int to) {
        auto& [first, second] = neighbours[from];
        int& slot = first == none || first == to ? first : second;
        forks |= slot != none && slot != to;
        slot = to;
    };
    forEachEntry(pattern, [&](int, int row, int column) {
        if (row != column) {
            link(row, column);
            link(column, row);
        }
    });
    if (forks)
        return {};

    std::vector<int> order;
    std::vector<bool> seen(pattern.size);
    for (int end = 0; end < pattern.size; ++end) {
        if (neighbours[end][1] != none)
            continue;
        for (int at = end; at != none && !seen[at];) {
            seen[at] = true;
            order.push_back(at);
            const auto [first, second] = neighbours[at];
            at = first != none && !seen[first] ? first : second;
        }
    }
    return std::ssize(order) == pattern.size ? order : std::vector<int>{};
}

namespace {

/// Eliminates from both ends towards the middle. Each sweep is a chain of dependent operations, so the processor runs
/// the two in the time of one. Row 2k is the k-th unknown from the front, row 2k + 1 that from the back, and the last
/// row is the middle.
class Tridiagonal final : public LinearSolver {
public:
    Tridiagonal(const SparsePattern& pattern, const std::vector<int>& order, std::unique_ptr<LinearSolver> general)
        : m_general(std::move(general)), m_rows(pattern.size), m_work(pattern.size)
    {
        const int n = pattern.size;
        std::vector<int> rowOf(n);
        for (int row = 0; row < n; ++row) {
            m_rows[row].unknown = order[row % 2 == 0 ? row / 2 : n - 1 - row / 2];
            rowOf[m_rows[row].unknown] = row;
        }
        forEachEntry(pattern, [&](int entry, int row, int column) {
            const int i = rowOf[row], j = rowOf[column];
            (i == j ? m_rows[i].diagonalEntry : i < j ? m_rows[i].upperEntry : m_rows[j].lowerEntry) = entry;
        });
    }

    bool factor(const double* values) override
    {
        m_needsPivoting = !eliminate(values);
        return !m_needsPivoting || m_general->factor(values);
    }

    bool solve(double* b) override
    {
        if (m_needsPivoting)
            return m_general->solve(b);
        const int middle = static_cast<int>(m_rows.size()) - 1;
        double own = 0, other = 0; // What this row's sweep carries, and the other sweep.
        for (int i = 0; i < middle; ++i) {
            const double y = b[m_rows[i].unknown] - own;
            m_work[i] = y * m_rows[i].reciprocal;
            own = std::exchange(other, m_rows[i].lower * y);
        }
        own = other = b[m_rows[middle].unknown] = (b[m_rows[middle].unknown] - own - other) * m_rows[middle].reciprocal;
        for (int i = middle - 1; i >= 0; --i) {
            const double x = b[m_rows[i].unknown] = m_work[i] - m_rows[i].upper * own;
            own = std::exchange(other, x);
        }
        return true;
    }

    int determinantSign() const override
    {
        if (m_needsPivoting)
            return m_general->determinantSign();
        return std::ranges::count_if(m_rows, [](const Row& row) { return row.reciprocal < 0; }) % 2 == 1 ? -1 : 1;
    }

private:
    /// `upper` and `lower` couple the row to its neighbour towards the middle, and are divided by the pivot.
    struct Row {
        int unknown = 0;
        int diagonalEntry = -1, upperEntry = -1, lowerEntry = -1;
        double reciprocal = 0, upper = 0, lower = 0;
    };

    /// Returns false if a pivot vanishes or an update swamps the diagonal element that it lands on.
    bool eliminate(const double* values)
    {
        const auto value = [&](int entry) { return entry < 0 ? 0 : values[entry]; };
        double own = 0, other = 0;
        for (Row& row : m_rows) {
            const bool isMiddle = &row == &m_rows.back();
            const double diagonal = values[row.diagonalEntry], pivot = diagonal - own - (isMiddle ? other : 0);
            const double update = std::abs(own) + (isMiddle ? std::abs(other) : 0);
            if (!std::isnormal(pivot) || update > 100 * std::abs(diagonal))
                return false;
            const double upper = value(row.upperEntry), lower = value(row.lowerEntry);
            row.reciprocal = 1 / pivot;
            row.upper = upper * row.reciprocal;
            row.lower = lower * row.reciprocal;
            own = std::exchange(other, upper * row.lower);
        }
        return true;
    }

    std::unique_ptr<LinearSolver> m_general;
    std::vector<Row> m_rows;
    std::vector<double> m_work;
    bool m_needsPivoting = false;
};

} // namespace

std::unique_ptr<LinearSolver> preferTridiagonal(const SparsePattern& pattern, std::unique_ptr<LinearSolver> general)
{
    const std::vector<int> order = chainOrder(pattern);
    if (order.empty())
        return general;
    return std::make_unique<Tridiagonal>(pattern, order, std::move(general));
}

} // namespace understudy
