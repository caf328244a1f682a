#pragma once

#include "core/diagram/block_type.h"

// The levels of a diagram, as the editor shows and changes them: the top, and the inside of each subsystem.

namespace understudy {

/// The names of the subsystems that lead to a level. The top has none.
using LevelPath = std::vector<std::string>;

struct LevelView {
    /// Whole in itself: its `parameters` are the values that its blocks see, and its paths start beside its `file`.
    Diagram diagram;
    /// The parameters that its Subsystem block sets, as written there. `diagram` holds what they come to.
    Fields given;
    /// The subsystem that first leads into another file on the way here. Empty if none does.
    LevelPath linked;
};

/// The inside of one of `outer`'s blocks. A value given to it that is wrong leaves the default. Throws Error if the
/// block is no subsystem, or its file is unreadable.
LevelView levelInside(const Diagram& outer, const Block& subsystem, const Registry& registry);
LevelView levelAt(const Diagram& top, const LevelPath& path, const Registry& registry);

/// Stores an edited copy of a level that lies in no other file. The wires outside follow its ports, and a parameter
/// that was changed is no longer set from outside.
void storeLevel(Diagram& top, const LevelPath& path, Diagram edited, const Registry& registry);

/// The names along `outer/inner`, as far as they lead to blocks. A name may hold slashes itself.
LevelPath namesAlong(const Diagram& top, std::string_view path, const Registry& registry);
/// The reverse.
std::string pathText(const LevelPath& names);

struct Located {
    LevelPath level;
    Diagram alone; ///< Just the block, with the parameters and the file of its level.
    const Block& block() const { return alone.blocks.front(); }
};

/// The block at `outer/inner`, if there is one.
std::optional<Located> locate(const Diagram& top, const std::string& path, const Registry& registry);

struct Visit {
    const std::string& prefix; ///< With the block's name, its path.
    const Block& block;
    std::filesystem::path file; ///< That which a Subsystem refers to.
    Value::Inner inner;         ///< A Subsystem's diagram, if it can be read.
};

/// Visits the blocks at every depth. Those of a file that is used several times come only once.
void visitBlocks(const Diagram& top, const Registry& registry, const std::function<void(const Visit&)>& visit);

/// What a number or an expression comes to, unless it is wrong.
std::optional<double> numberIn(const Diagram& diagram, const Value& value);

/// Whether the block stands for a port of the subsystem that holds it.
bool givesPort(const Block& block);
/// Of a Goto or From block.
std::optional<std::string> tagOf(const Block& block, const Registry& registry);

/// Null unless the block holds a diagram itself.
const Diagram* diagramIn(const Block& block);

} // namespace understudy
