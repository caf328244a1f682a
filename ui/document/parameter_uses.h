#pragma once

#include "ui/document/edits.h"

// Where a block's values name the parameters of its diagram.

namespace understudy::edits {

/// What to write in place of a name; null leaves it.
using Substitution = std::function<Value(const std::string& name)>;

/// For a number or an expression. What is put in gets brackets where it needs them.
Value substituted(const Value& expression, const Substitution& replace);
/// For each expression among a block's values. Its own inputs and states are no parameters.
void substitute(Block& block, const Substitution& replace, const Registry& registry);

Names namesUsedBy(const Value& expression);
Names namesUsedBy(Block block, const Registry& registry);

/// Those that a new parameter cannot have: the diagram's own, and the reserved ones.
Names parameterNamesIn(const Diagram& diagram);

/// The names that hide parameters in the block's formulas.
Names ownSignalsOf(const Block& block, const Registry& registry);

} // namespace understudy::edits
