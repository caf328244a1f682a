#include "core/expr/native_code.h"

#include "core/base/stop_scope.h"

#include <asmjit/x86.h>

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <utility>

namespace understudy {
namespace {

namespace x86 = asmjit::x86;

constexpr int registers = 14; // Two more are kept for masks and for operands that must pass through one.
constexpr int never = 0x7FFFFFFF;

// All are kept by the functions that the code calls.
constexpr x86::Gp frameBase = x86::rbx;
constexpr x86::Gp slotBase = x86::rbp;
constexpr x86::Gp stateBase = x86::r12;
constexpr x86::Gp outputBase = x86::r13;
constexpr x86::Gp scratchBase = x86::r14;
constexpr x86::Gp constantBase = x86::r15;
constexpr x86::Xmm mask = x86::xmm14;
constexpr x86::Xmm spare = x86::xmm15;

enum Comparison : std::uint8_t { IsEqual = 0, IsLess = 1, IsLessOrEqual = 2, IsUnequal = 4 };

template <Op Which>
double arithmetic(double a, double b)
{
    return apply(Which, a, b, 0);
}

using Function = double (*)(double, double);

Function libraryFunction(Op op)
{
    // clang-format off
    switch (op) {
    case Op::Exp: return arithmetic<Op::Exp>;
    case Op::Log: return arithmetic<Op::Log>;
    case Op::Log10: return arithmetic<Op::Log10>;
    case Op::Sin: return arithmetic<Op::Sin>;
    case Op::Cos: return arithmetic<Op::Cos>;
    case Op::Tan: return arithmetic<Op::Tan>;
    case Op::Asin: return arithmetic<Op::Asin>;
    case Op::Acos: return arithmetic<Op::Acos>;
    case Op::Atan: return arithmetic<Op::Atan>;
    case Op::Sinh: return arithmetic<Op::Sinh>;
    case Op::Cosh: return arithmetic<Op::Cosh>;
    case Op::Tanh: return arithmetic<Op::Tanh>;
    case Op::Pow: return arithmetic<Op::Pow>;
    case Op::Atan2: return arithmetic<Op::Atan2>;
    case Op::Random: return arithmetic<Op::Random>;
    default: return nullptr;
    }
    // clang-format on
}

/// Emits one tape as a System V function. When registers run out, the value whose next use is farthest gives way.
class Emitter {
public:
    Emitter(x86::Assembler& assembler, const Tape& tape)
        : m_a(assembler), m_tape(tape), m_values(tape.instructions.size()), m_nextUses(tape.instructions.size()),
          m_literals(assembler.newLabel())
    {
        m_holder.fill(-1);
        for (int i = static_cast<int>(tape.instructions.size()) - 1; i >= 0; --i) {
            const auto& operands = tape.instructions[i].operands;
            for (int k = 0; k < 3; ++k)
                m_nextUses[i][k] = operands[k] < 0 ? never : m_values[operands[k]].nextUse;
            for (const int operand : operands) {
                if (operand >= 0)
                    m_values[operand].nextUse = i;
            }
        }
    }

    void emit()
    {
        constexpr std::array kept{frameBase, slotBase, stateBase, outputBase, scratchBase, constantBase};
        for (const x86::Gp& base : kept)
            m_a.push(base);
        m_a.sub(x86::rsp, 8); // Aligns the stack for calls, and holds the time.
        m_a.vmovsd(x86::qword_ptr(x86::rsp), x86::xmm0);
        m_a.mov(frameBase, x86::rdi);
        m_a.mov(stateBase, x86::rsi);
        m_a.mov(outputBase, x86::rdx);
        m_a.mov(slotBase, x86::ptr(frameBase, offsetof(TapeFrame, slots)));
        m_a.mov(scratchBase, x86::ptr(frameBase, offsetof(TapeFrame, scratch)));
        m_a.lea(constantBase, x86::ptr(m_literals));
        for (m_at = 0; m_at < std::ssize(m_tape.instructions); ++m_at) {
            StopScope::check();
            emitInstruction(m_tape.instructions[m_at]);
        }
        m_a.add(x86::rsp, 8);
        std::for_each(kept.rbegin(), kept.rend(), [this](const x86::Gp& base) { m_a.pop(base); });
        m_a.ret();
        for (const auto& [function, label] : m_relays) {
            m_a.bind(label);
            m_a.mov(x86::rax, function != nullptr ? asmjit::imm(function) : asmjit::imm(&runIndirect));
            m_a.jmp(x86::rax);
        }

        m_a.align(asmjit::AlignMode::kData, 64);
        m_a.bind(m_literals);
        const std::array<double, 8> masks{-0.0, -0.0, 1, 1, 0, 0, 0, 0};
        m_a.embed(masks.data(), sizeof masks);
        m_a.embed(m_tape.constants.data(), m_tape.constants.size() * sizeof(double));
    }

private:
    struct Value {
        int nextUse = never;
        int reg = -1;
        int spill = -1; ///< Its place in the scratch memory, once it has one.
    };

    static x86::Mem at(const x86::Gp& base, int index) { return x86::qword_ptr(base, index * 8); }
    static x86::Mem signMask() { return x86::xmmword_ptr(constantBase, 0); }
    static x86::Mem ones() { return x86::xmmword_ptr(constantBase, 16); }
    static x86::Mem zero() { return at(constantBase, 4); }

    std::optional<x86::Mem> home(int value) const
    {
        const Instruction& instruction = m_tape.instructions[value];
        // clang-format off
        switch (instruction.op) {
        case Op::Constant: return at(constantBase, 8 + instruction.index);
        case Op::Time: return at(x86::rsp, 0);
        case Op::State: return at(stateBase, instruction.index);
        case Op::Slot: return at(slotBase, instruction.index);
        case Op::Result: return at(scratchBase, instruction.index);
        default: return m_values[value].spill < 0 ? std::nullopt : std::optional(at(scratchBase, m_values[value].spill));
        }
        // clang-format on
    }

    void evict(int reg)
    {
        const int value = std::exchange(m_holder[reg], -1);
        if (value < 0)
            return;
        m_values[value].reg = -1;
        if (home(value))
            return;
        if (m_freeSpills.empty())
            m_freeSpills.push_back(m_tape.callBufferSize + m_spills++);
        m_values[value].spill = m_freeSpills.back();
        m_freeSpills.pop_back();
        m_a.vmovsd(at(scratchBase, m_values[value].spill), x86::xmm(reg));
    }

    /// A register for `value`. The operands of the current instruction have the nearest next use, so they keep theirs.
    x86::Xmm allocate(int value)
    {
        const auto distance = [this](int holder) { return holder < 0 ? never : m_values[holder].nextUse; };
        const int reg = static_cast<int>(std::ranges::max_element(m_holder, {}, distance) - m_holder.begin());
        evict(reg);
        m_holder[reg] = value;
        m_values[value].reg = reg;
        return x86::xmm(reg);
    }

    int operand(int k) const { return m_tape.instructions[m_at].operands[k]; }

    x86::Xmm inRegister(int k)
    {
        const int value = operand(k);
        if (m_values[value].reg < 0)
            m_a.vmovsd(allocate(value), home(value).value());
        return x86::xmm(m_values[value].reg);
    }

    asmjit::Operand anywhere(int k)
    {
        const int reg = m_values[operand(k)].reg;
        return reg >= 0 ? asmjit::Operand(x86::xmm(reg)) : asmjit::Operand(home(operand(k)).value());
    }

    /// Moves the operands on to their next uses. Those that have none give up their registers.
    void releaseOperands()
    {
        for (int k = 0; k < 3 && operand(k) >= 0; ++k) {
            Value& value = m_values[operand(k)];
            value.nextUse = m_nextUses[m_at][k];
            if (value.nextUse == never && value.reg >= 0)
                m_holder[std::exchange(value.reg, -1)] = -1;
        }
    }

    /// Only after the instruction has been emitted can a dead operand's memory be used again.
    void releaseSpills()
    {
        for (int k = 0; k < 3 && operand(k) >= 0; ++k) {
            if (Value& value = m_values[operand(k)]; value.nextUse == never && value.spill >= 0)
                m_freeSpills.push_back(std::exchange(value.spill, -1));
        }
    }

    x86::Xmm result()
    {
        releaseOperands();
        return allocate(m_at);
    }

    void binary(asmjit::InstId instruction, bool commutes = false)
    {
        const int first = commutes && m_values[operand(0)].reg < 0 ? 1 : 0;
        const x86::Xmm a = inRegister(first);
        const asmjit::Operand b = anywhere(1 - first);
        m_a.emit(instruction, result(), a, b);
    }

    void compare(Comparison comparison)
    {
        const x86::Xmm a = inRegister(0);
        m_a.emit(x86::Inst::kIdVcmpsd, mask, a, anywhere(1), asmjit::Imm(comparison));
        m_a.vandpd(result(), mask, ones());
    }

    void store(const x86::Gp& base, int index)
    {
        m_a.vmovsd(at(base, index), inRegister(0));
        releaseOperands();
    }

    void call(const Instruction& instruction)
    {
        const auto move = [this](const x86::Xmm& to, const asmjit::Operand& from) {
            if (from != to)
                m_a.emit(from.isReg() ? x86::Inst::kIdVmovapd : x86::Inst::kIdVmovsd, to, from);
        };
        // Saving the registers leaves them as they are. A second argument waits where the first cannot overwrite it.
        const asmjit::Operand first = operand(0) >= 0 ? anywhere(0) : asmjit::Operand(x86::xmm0);
        if (operand(1) >= 0)
            move(spare, anywhere(1));
        releaseOperands();
        for (int reg = 0; reg < registers; ++reg)
            evict(reg);
        move(x86::xmm0, first);
        if (operand(1) >= 0)
            move(x86::xmm1, spare);
        const Function function = libraryFunction(instruction.op);
        if (function == nullptr) {
            m_a.mov(x86::rdi, frameBase);
            m_a.mov(x86::rsi, asmjit::imm(&instruction));
        }
        const auto [relay, isNew] = m_relays.try_emplace(function);
        if (isNew)
            relay->second = m_a.newLabel();
        m_a.call(relay->second);
        if (m_values[m_at].nextUse != never) {
            m_holder[0] = m_at;
            m_values[m_at].reg = 0;
        }
    }

    void emitInstruction(const Instruction& instruction)
    {
        // clang-format off
        switch (instruction.op) {
        case Op::Constant: case Op::Time: case Op::State: case Op::Slot: case Op::Result: return;
        case Op::Argument: store(scratchBase, instruction.index); break;
        case Op::Output: store(outputBase, instruction.index); break;
        case Op::StoreSlot: store(slotBase, instruction.index); break;
        case Op::Add: binary(x86::Inst::kIdVaddsd, true); break;
        case Op::Mul: binary(x86::Inst::kIdVmulsd, true); break;
        case Op::Sub: binary(x86::Inst::kIdVsubsd); break;
        case Op::Div: binary(x86::Inst::kIdVdivsd); break;
        case Op::Min: binary(x86::Inst::kIdVminsd); break;
        case Op::Max: binary(x86::Inst::kIdVmaxsd); break;
        case Op::Less: compare(IsLess); break;
        case Op::LessEqual: compare(IsLessOrEqual); break;
        case Op::Equal: compare(IsEqual); break;
        case Op::Neg: { const x86::Xmm a = inRegister(0); m_a.vxorpd(result(), a, signMask()); break; }
        case Op::Sqrt: { const x86::Xmm a = inRegister(0); m_a.vsqrtsd(result(), a, a); break; }
        case Op::Floor: { const x86::Xmm a = inRegister(0); m_a.vroundsd(result(), a, a, 9); break; }
        // clang-format on
        case Op::Abs: {
            const x86::Xmm a = inRegister(0);
            m_a.vmovapd(mask, signMask());
            m_a.vandnpd(result(), mask, a);
            break;
        }
        case Op::Select: {
            m_a.vcmpsd(mask, inRegister(0), zero(), IsUnequal);
            const x86::Xmm whenTrue = inRegister(1);
            const x86::Xmm whenFalse = inRegister(2);
            m_a.vblendvpd(result(), whenFalse, whenTrue, mask);
            break;
        }
        default:
            call(instruction);
        }
        releaseSpills();
    }

    x86::Assembler& m_a;
    const Tape& m_tape;
    std::vector<Value> m_values;
    std::vector<std::array<int, 3>> m_nextUses; ///< Of each instruction's operands, after it.
    std::array<int, registers> m_holder{};
    std::vector<int> m_freeSpills;
    int m_spills = 0;
    int m_at = 0;
    asmjit::Label m_literals;
    /// All calls of one function share one indirect jump: a large tape has more calls than the processor can predict.
    std::map<Function, asmjit::Label> m_relays;
};

} // namespace

void compileToNative(std::span<Tape* const> tapes)
{
    const asmjit::CpuInfo& processor = asmjit::CpuInfo::host();
    if (processor.arch() != asmjit::Arch::kX64 || !processor.features().x86().hasAVX())
        return;
    const auto runtime = std::make_shared<asmjit::JitRuntime>();
    asmjit::CodeHolder code;
    code.init(runtime->environment());
    x86::Assembler assembler(&code);
    std::vector<std::size_t> offsets;
    for (const Tape* tape : tapes) {
        assembler.align(asmjit::AlignMode::kCode, 64);
        offsets.push_back(assembler.offset());
        Emitter(assembler, *tape).emit();
    }
    char* start = nullptr;
    if (runtime->add(&start, &code) != asmjit::kErrorOk)
        return;
    for (std::size_t i = 0; i < tapes.size(); ++i) {
        tapes[i]->entry = reinterpret_cast<TapeEntry>(start + offsets[i]);
        tapes[i]->nativeCode = runtime;
    }
}

} // namespace understudy
