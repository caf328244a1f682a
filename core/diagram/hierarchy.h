#pragma once

#include "core/diagram/block_params.h"

namespace understudy {

inline constexpr int deepestSubsystem = 100;

/// The diagram inside a Subsystem, and the parameters that its blocks see.
struct InnerDiagram {
    std::shared_ptr<const Diagram> diagram;
    ParameterScope scope;
};

/// Just the diagram, whatever its parameters come to. Throws Error if there is none, or its file is unreadable.
std::shared_ptr<const Diagram> innerDiagram(const BlockParams& subsystem);

/// The block that `path` names or leads through, and the rest of the path. Names may hold slashes. Throws Error.
std::pair<const Block*, std::string_view> firstStep(const Diagram& diagram, std::string_view path);

/// Throws Error if its file is unreadable, or it sets a parameter that the inner diagram lacks.
InnerDiagram openSubsystem(const BlockParams& subsystem);

/// Its Inports and Outports, then `enable` or `trigger` if it holds such a block.
Ports subsystemPorts(const Diagram& inner);

/// Adds the inner diagram's parameter values, and a digest of its blocks and wiring that names and order do not change.
void addSubsystemIdentity(const BlockParams& subsystem, const Registry& registry, Identity& identity);

/// Rewrites the relative paths in a diagram that moves from one folder to another.
void rebasePaths(Diagram& diagram, const std::filesystem::path& from, const std::filesystem::path& to,
                 const Registry& registry);

/// Calls `rewrite` on each path that the diagram holds, as written, and puts what it gives in its place.
using PathRewrite = std::function<std::string(const std::string&)>;
void rewritePaths(Diagram& diagram, const PathRewrite& rewrite, const Registry& registry);

/// Gives a Subsystem, whose paths start from `folder`, a copy of the file that it refers to. Throws Error.
void embedInner(Block& subsystem, const std::filesystem::path& folder, const Registry& registry);

/// Calls `change` on the block at `path` (`outer/inner`). The subsystems on the way get a copy of their inner diagram,
/// so no other instance and no file changes. `folder` is where that block's paths start. Throws Error if there is none.
void editBlock(Diagram& diagram, std::string_view path, const Registry& registry,
               const std::function<void(Block&, const std::filesystem::path& folder)>& change);

/// A diagram that holds only the real block at `path`, with the parameters that it sees as numbers, and an Inport or
/// Outport for each of its ports. The block is the first. An Inport is named as its port, and so is an Outport.
Diagram isolateBlock(const Diagram& diagram, std::string_view path, const Registry& registry);

} // namespace understudy
