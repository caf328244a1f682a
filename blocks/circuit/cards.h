#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace understudy {

/// A netlist or model library that is safe to hand to ngspice: includes expanded, comments gone, continuation lines
/// joined, lower case, and only cards that describe a circuit. Analyses and output requests are left out.
struct Cards {
    std::string text;   ///< One card a line.
    std::string digest; ///< Of `text`, so paths, comments, letter case and line breaks do not change it.
};

/// Reads a file, or one `.lib` section of it. The result is remembered until one of its files changes.
/// Throws Error, naming the file and line, for a card that could run a command.
std::shared_ptr<const Cards> readCards(const std::filesystem::path& file, const std::string& section = {});

/// The same for text that includes nothing.
std::shared_ptr<const Cards> parseCards(std::string_view text);

} // namespace understudy
