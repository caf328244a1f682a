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
    int rotation = 0;     ///< Degrees clockwise: 0, 90, 180 or 270.
    bool flipped = false; ///< Mirrored left to right, before it is rotated.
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
    std::string name;            ///< Of its signal; read it with signalName().
    std::vector<Position> bends; ///< The corners that the user gave it. With none it finds its own way.
    bool operator==(const Wire&) const = default;
};

/// Plain text on the canvas.
struct Note {
    std::string text;
    Position at; ///< Its top left corner.
    bool operator==(const Note&) const = default;
};

/// A diagram as the user wrote it. Only compiling checks that it makes sense.
struct Diagram {
    Fields parameters;
    Fields simulation; ///< Any of start, stop, rtol, atol, method and max_step.
    std::vector<Block> blocks;
    std::vector<Wire> wires;
    std::vector<Note> notes;
    /// Where it was read from, for messages and relative paths. Empty if it is unsaved or inside another.
    std::filesystem::path file;

    const Block* find(std::string_view name) const;
    Block* find(std::string_view name);
    bool operator==(const Diagram&) const = default;
};

/// What the user has named the signal that leaves `output`, on any of its wires. Empty if it has no name.
std::string signalName(const Diagram& diagram, const PortName& output);

/// Whether they differ at most in layout, signal names and notes, at any depth.
bool runAlike(const Diagram& a, const Diagram& b);

/// Throws Error unless a block may have this name.
void checkBlockName(std::string_view name);

/// Where a path that a file in `folder` names leads. Expands a leading `$PDK_ROOT`, and throws Error if that is unset.
std::filesystem::path resolvePath(std::string_view written, const std::filesystem::path& folder);

} // namespace understudy
