#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

namespace understudy {

/// Turns a column of dates and clock times into seconds from its first row.
class TimeStamps {
public:
    static bool isStamp(std::string_view text);

    /// Throws Error if the text is no date or time, or is of another form than the first.
    void add(std::string_view text);

    /// Throws Error if the result depends on whether days or months come first, and no row tells.
    std::vector<double> seconds() const;

private:
    /// The column under one order of day and month.
    struct Reading {
        bool possible = true;
        std::int64_t firstWhole = 0;
        std::vector<double> seconds;
    };

    std::array<Reading, 2> m_readings;
    double m_firstFraction = 0;
    int m_form = -1;
};

} // namespace understudy
