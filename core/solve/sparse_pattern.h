#pragma once

#include <vector>

namespace understudy {

/// Where a square matrix may be non-zero, by columns. Values are kept apart, in the order of `rows`.
struct SparsePattern {
    int size = 0;
    std::vector<int> columnStart; ///< size + 1 offsets into `rows`.
    std::vector<int> rows;        ///< Ascending within a column. The diagonal is always present.
};

} // namespace understudy
