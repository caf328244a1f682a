#pragma once

#include "core/expr/op.h"

#include <array>
#include <memory>
#include <vector>

namespace understudy {

using NumberList = std::shared_ptr<const std::vector<double>>;

/// Op::Count or Op::Element.
double lookUp(Op op, const std::vector<double>& list, double a);

/// Instruction i defines value i, and its operands are earlier values.
struct Instruction {
    Op op = Op::Constant;
    std::int32_t index = 0; ///< See Op. For a Constant, its place in Tape::constants; for a Result, in the call buffer.
    std::array<std::int32_t, 3> operands{-1, -1, -1};
};

/// Where one call's arguments and results lie in the call buffer. The call's `index` picks it.
struct CallSite {
    std::int32_t target = 0; ///< The loop or matrix.
    std::int32_t arguments = 0;
    std::int32_t results = 0;
};

/// What a tape needs from the run that evaluates it. Nothing here throws.
class TapeHost {
public:
    virtual ~TapeHost() = default;
    virtual double readFeed(Op op, int feed, double a, double b) = 0;
    virtual void call(Op op, int target, const double* arguments, double* results) = 0;
};

struct Tape;

/// The memory of one tape in one run.
struct TapeFrame {
    double* slots = nullptr;
    double* scratch = nullptr; ///< The call buffer, then room for intermediate values.
    TapeHost* host = nullptr;
    const Tape* tape = nullptr;
};

using TapeEntry = void (*)(const TapeFrame* frame, const double* states, double* outputs, double time);

void interpret(const TapeFrame* frame, const double* states, double* outputs, double time);
/// Runs an instruction that reads a list or a feed, or makes a call.
double runIndirect(const TapeFrame* frame, const Instruction* instruction, double a, double b);

/// Straight-line code for some expressions of the time, the states and the slots.
struct Tape {
    std::vector<Instruction> instructions;
    std::vector<int> owners; ///< The block behind each instruction, or −1.
    std::vector<double> constants;
    std::vector<NumberList> lists;
    std::vector<CallSite> calls;
    std::vector<int> statesRead; ///< Ascending.
    int outputs = 0;
    int callBufferSize = 0;

    TapeEntry entry = interpret;
    std::shared_ptr<void> nativeCode; ///< Keeps `entry` alive where that is not the interpreter.
};

/// A tape that is ready to run. The tape, the slots and the host outlive it.
class Routine {
public:
    Routine(const Tape& tape, double* slots, TapeHost* host)
        : m_scratch(tape.callBufferSize + tape.instructions.size()), m_frame{slots, m_scratch.data(), host, &tape},
          m_entry(tape.entry)
    {
    }
    Routine(const Routine&) = delete;
    Routine& operator=(const Routine&) = delete;

    void operator()(double time, const double* states, double* outputs) const
    {
        m_entry(&m_frame, states, outputs, time);
    }
    const Tape& tape() const { return *m_frame.tape; }

private:
    std::vector<double> m_scratch;
    TapeFrame m_frame;
    TapeEntry m_entry;
};

} // namespace understudy
