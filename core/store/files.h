#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace understudy {

/// A text file as UTF-8, without its byte order mark. Throws Error if it is unreadable or larger than `limit` bytes.
std::string readText(const std::filesystem::path& file, std::size_t limit);

/// Replaces the file atomically: after an Error the old one is untouched.
void writeFile(const std::filesystem::path& file, std::string_view bytes);

} // namespace understudy
