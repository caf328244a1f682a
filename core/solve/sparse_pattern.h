#pragma once

#include <vector>

namespace understudy {

/// Where a square matrix may be non-zero, by columns. Values are kept apart, in the order of `rows`.
struct SparsePattern {
    int size = 0;
    std::vector<int> columnStart; ///< size + 1 offsets into `rows`.
    std::vector<int> rows;        ///< Ascending within a column. The diagonal is always present.
};

/// Calls visit(entry, row, column), where `entry` counts through `rows`.
template <class Visit>
void forEachEntry(const SparsePattern& pattern, Visit visit)
{
    for (int column = 0; column < pattern.size; ++column) {
        for (int entry = pattern.columnStart[column]; entry < pattern.columnStart[column + 1]; ++entry)
            visit(entry, pattern.rows[entry], column);
    }
}

/// The entry that holds each diagonal element.
std::vector<int> diagonalEntries(const SparsePattern& pattern);

/// Where each entry lies in a dense matrix that is stored by columns.
std::vector<int> densePlaces(const SparsePattern& pattern);

} // namespace understudy
