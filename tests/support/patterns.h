#pragma once

#include "core/solve/sparse_pattern.h"

#include <cstdlib>

namespace understudy {

/// The diagonal, and every place for which holds(row, column) is true.
template <class Holds>
SparsePattern patternWhere(int size, Holds holds)
{
    SparsePattern pattern{size, {0}, {}};
    for (int column = 0; column < size; ++column) {
        for (int row = 0; row < size; ++row) {
            if (row == column || holds(row, column))
                pattern.rows.push_back(row);
        }
        pattern.columnStart.push_back(static_cast<int>(pattern.rows.size()));
    }
    return pattern;
}

inline SparsePattern bandPattern(int size, int halfWidth)
{
    return patternWhere(size, [=](int row, int column) { return std::abs(row - column) <= halfWidth; });
}

} // namespace understudy
