#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <numeric>

namespace understudy {
namespace {

std::size_t editDistance(std::string_view a, std::string_view b)
{
    const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(letter) != lower(b[j - 1]) ? 1 : 0);
            diagonal = row[j];
            row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
        }
    }
    return row.back();
}

} // namespace

std::string exactText(double value)
{
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value).ptr};
}

std::string roundedText(double value, int digits)
{
    std::array<char, 32> text{};
    return {text.data(), std::to_chars(text.begin(), text.end(), value, std::chars_format::general, digits).ptr};
}

std::string inQuotes(std::string_view text)
{
    std::size_t end = 100;
    if (text.size() <= end)
        return '"' + std::string(text) + '"';
    while (end > 0 && (text[end] & 0xC0) == 0x80) // Cut between UTF-8 characters.
        --end;
    return '"' + std::string(text.substr(0, end)) + "...\"";
}

std::string listed(const std::vector<std::string>& names)
{
    const std::size_t shown = names.size() > 13 ? 12 : names.size();
    std::string text;
    for (std::size_t i = 0; i < shown; ++i)
        text += (i == 0 ? "" : i + 1 == names.size() ? " and " : ", ") + names[i];
    return shown == names.size() ? text : text + " and " + std::to_string(names.size() - shown) + " more";
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known)
{
    if (name.size() > 100)
        return {};
    std::size_t best = std::min<std::size_t>(name.size() / 3, 2) + 1;
    std::string text;
    for (const std::string& candidate : known) {
        if (const std::size_t distance = editDistance(name, candidate); distance < best) {
            best = distance;
            text = "; did you mean " + inQuotes(candidate) + "?";
        }
    }
    return text;
}

} // namespace understudy
