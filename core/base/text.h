#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace understudy {

/// The shortest text that reads back as exactly `value`, in any locale.
std::string exactText(double value);

/// `value` to so many significant digits, in any locale.
std::string roundedText(double value, int digits = 6);

/// `text` in quotes, for a message; cut short if it is very long.
std::string inQuotes(std::string_view text);

/// `a, b and c`, for a message; a long list ends in `and 12 more`.
std::string listed(const std::vector<std::string>& names);

/// `; did you mean "x"?` if one of `known` is spelt nearly like `name`, or else nothing.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

} // namespace understudy
