#pragma once

#include <string>
#include <vector>

namespace understudy {

/// A parameter as the user names it, and the values that it may take.
struct ParameterRange {
    std::string name;
    double low = 0;
    double high = 0;
    bool operator==(const ParameterRange&) const = default;
};

using ParameterRanges = std::vector<ParameterRange>;

/// Reads `PARAM=LOW:HIGH`, whose numbers may have SI suffixes. Throws Error.
ParameterRange parseRange(const std::string& text);

} // namespace understudy
