#include "core/solve/sparse_pattern.h"

namespace understudy {

std::vector<int> diagonalEntries(const SparsePattern& pattern)
{
    std::vector<int> entries(pattern.size);
    forEachEntry(pattern, [&](int entry, int row, int column) {
        if (row == column)
            entries[row] = entry;
    });
    return entries;
}

std::vector<int> densePlaces(const SparsePattern& pattern)
{
    std::vector<int> places(pattern.rows.size());
    forEachEntry(pattern, [&](int entry, int row, int column) { places[entry] = column * pattern.size + row; });
    return places;
}

} // namespace understudy
