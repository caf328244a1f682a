#pragma once

#include "core/expr/tape.h"

#include <span>

namespace understudy {

/// Gives the tapes machine code that has the interpreter's results, bit for bit.
/// On a processor other than x86-64 with AVX, or where memory cannot be made executable, they keep the interpreter.
void compileToNative(std::span<Tape* const> tapes);

} // namespace understudy
