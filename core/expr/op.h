#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>

namespace understudy {

enum class Op : std::uint8_t {
    // Leaves. `index` says which one.
    Constant,
    Time,
    State,
    Slot, ///< A value that the run keeps between evaluations.

    // Functions of their operands alone; see apply().
    Neg,
    Abs,
    Floor,
    Sqrt,
    Exp,
    Log,
    Log10,
    Sin,
    Cos,
    Tan,
    Asin,
    Acos,
    Atan,
    Sinh,
    Cosh,
    Tanh,
    Add,
    Sub,
    Mul,
    Div,
    Pow,
    Atan2,
    Random, ///< (position, seed)
    Min,
    Max,
    Less,
    LessEqual,
    Equal,
    Select,

    // Constant list `index`.
    Count,   ///< (a): how many entries are at most a.
    Element, ///< (position)

    // Waveform `index` of the run, which its corners cut into numbered pieces.
    FeedPiece, ///< (time)
    FeedEdge,  ///< (piece): where it begins, which is infinite for one that does not exist.
    FeedValue, ///< (piece, time)
    FeedSlope, ///< (piece, time)

    // Calls, with any number of operands and results.
    Solve,       ///< The unknowns of algebraic loop `index`, from its inputs; then its LoopSolver::foldMargin().
    Sensitivity, ///< ∂unknown/∂input of that loop by rows, from its unknowns followed by its inputs.
    Multiply,    ///< Constant matrix `index` times the operands.
    Result,      ///< (call): its result `index`.

    // Only in blocks' equations: the compiler replaces them.
    Signal,  ///< One channel of a block's output.
    Mode,    ///< (step function, whether it matters now): frozen between events, and each change is one.
    Held,    ///< (a): frozen between events.
    Sampled, ///< (a): read only at instants, so what changes inside it needs no event.
    Before,  ///< (a): its value just before the instant.

    // Only on tapes.
    Argument,  ///< (a): into place `index` of the call buffer.
    Output,    ///< (a): into output `index`.
    StoreSlot, ///< (a)
};

constexpr bool isArithmetic(Op op)
{
    return op >= Op::Neg && op <= Op::Select;
}

constexpr bool isCall(Op op)
{
    return op >= Op::Solve && op <= Op::Multiply;
}

constexpr bool isFeedRead(Op op)
{
    return op >= Op::FeedPiece && op <= Op::FeedSlope;
}

/// Uniform on (0, 1). It puts both numbers through the finaliser of SplitMix64 (Steele, Lea and Flood 2014).
inline double randomAt(double position, double seed)
{
    std::uint64_t bits = 0;
    for (const double part : {seed, position, 0.0}) {
        bits += std::bit_cast<std::uint64_t>(part + 0.0) + 0x9E3779B97F4A7C15U; // Adding 0 turns −0 into 0.
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9U;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EBU;
        bits ^= bits >> 31;
    }
    return (static_cast<double>(bits >> 12) + 0.5) * 0x1p-52;
}

/// The one definition of each arithmetic operation. Native code gives the same bits.
inline double apply(Op op, double a, double b, double c)
{
    // clang-format off
    switch (op) {
    case Op::Neg: return -a;
    case Op::Abs: return std::abs(a);
    case Op::Floor: return std::floor(a);
    case Op::Sqrt: return std::sqrt(a);
    case Op::Exp: return std::exp(a);
    case Op::Log: return std::log(a);
    case Op::Log10: return std::log10(a);
    case Op::Sin: return std::sin(a);
    case Op::Cos: return std::cos(a);
    case Op::Tan: return std::tan(a);
    case Op::Asin: return std::asin(a);
    case Op::Acos: return std::acos(a);
    case Op::Atan: return std::atan(a);
    case Op::Sinh: return std::sinh(a);
    case Op::Cosh: return std::cosh(a);
    case Op::Tanh: return std::tanh(a);
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::Div: return a / b;
    case Op::Pow: return std::pow(a, b);
    case Op::Atan2: return std::atan2(a, b);
    case Op::Random: return std::isunordered(a, b) ? NAN : randomAt(a, b);
    case Op::Min: return a < b ? a : b;
    case Op::Max: return a > b ? a : b;
    case Op::Less: return a < b ? 1 : 0;
    case Op::LessEqual: return a <= b ? 1 : 0;
    case Op::Equal: return a == b ? 1 : 0;
    case Op::Select: return a != 0 ? b : c;
    default: return NAN;
    }
    // clang-format on
}

} // namespace understudy
