#pragma once

#include "ui/document/edits.h"

// Edits that change a diagram's hierarchy, and never its results. Each throws Error if it cannot be made.

namespace understudy::edits {

/// Moves blocks into a new Subsystem, and returns its name. The parameters that they use are passed in. The diagram's
/// own ports stay outside, and so do the Gotos and Froms of a tag that is used outside too.
std::string group(Diagram& diagram, const Names& blocks, const Registry& registry);

/// Puts a Subsystem's blocks in its place. Returns the name that each of them has now.
std::map<std::string, std::string> ungroup(Diagram& diagram, const std::string& subsystem, const Registry& registry);

/// The block's parameters that hold one number, and are not just a parameter of the diagram already.
std::vector<std::string> exposable(const Diagram& diagram, const std::string& block, const Registry& registry);
bool canExpose(const Diagram& diagram, const std::string& block, const std::string& param, const Registry& registry);
/// Turns the value into a parameter of the diagram, and returns that parameter's name.
std::string expose(Diagram& diagram, const std::string& block, const std::string& param, const Registry& registry);

/// Gives a Subsystem its own copy of the file that it refers to.
void embed(Diagram& diagram, const std::string& subsystem, const Registry& registry);
/// Writes a Subsystem's diagram to `file`, and makes it refer to that.
void moveToFile(Diagram& diagram, const std::string& subsystem, const std::filesystem::path& file,
                const Registry& registry);
/// How the diagram names `file` as a subsystem. Throws Error if it is unreadable, or holds this diagram.
std::string referenceTo(const std::filesystem::path& file, const Diagram& diagram, const Registry& registry);

} // namespace understudy::edits
