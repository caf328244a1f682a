#pragma once

#include <string>
#include <vector>

namespace understudy {

struct Column {
    std::string name;
    std::vector<double> values; ///< One for each of the table's times.
};

/// Signals sampled at common times, which never decrease. Two rows with one time are a jump.
struct Table {
    std::vector<double> time;
    std::vector<Column> columns;
};

} // namespace understudy
