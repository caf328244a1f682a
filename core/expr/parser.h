#pragma once

#include "core/expr/expr.h"

#include <functional>
#include <string>

namespace understudy {

/// Gives what a name stands for, or throws Error.
using NameLookup = std::function<Expr(std::string_view name)>;

/// Throws Error, saying where and why. With a graph, it notes there which branches of `if` each part belongs to.
Expr parseExpression(std::string_view text, const NameLookup& lookup, Graph* graph = nullptr);

/// Throws Error unless expressions can use this name for a parameter or a signal.
void checkIdentifier(std::string_view name);

} // namespace understudy
