#pragma once

#include "core/diagram/value.h"

#include <filesystem>
#include <optional>

namespace understudy {

struct Position {
    double x = 0;
    double y = 0;
    bool operator==(const Position&) const = default;
};

struct Block {
    std::string name;
    std::string type;
    Fields params;         ///< Only those that the user has set.
    std::string surrogate; ///< The file that runs in this block's place, if any.
    std::optional<Position> at;
    bool operator==(const Block&) const = default;
};

struct PortName {
    std::string block;
    std::string port;
    bool operator==(const PortName&) const = default;
};

struct Wire {
    PortName from;
    PortName to;
    bool operator==(const Wire&) const = default;
};

/// A diagram as the user wrote it. Only compiling checks that it makes sense.
struct Diagram {
    Fields parameters;
    Fields simulation; ///< Any of start, stop, rtol, atol, method and max_step.
    std::vector<Block> blocks;
    std::vector<Wire> wires;
    /// Where it was read from, for messages and relative paths. Empty if it is unsaved or inside another.
    std::filesystem::path file;

    const Block* find(std::string_view name) const;
    Block* find(std::string_view name);
    bool operator==(const Diagram&) const = default;
};

/// Throws Error unless a block may have this name.
void checkBlockName(std::string_view name);

/// Where a path that a file in `folder` names leads. Expands a leading `$PDK_ROOT`, and throws Error if that is unset.
std::filesystem::path resolvePath(std::string_view written, const std::filesystem::path& folder);

} // namespace understudy
