#include "core/compile/jacobian.h"

#include "core/expr/derivative.h"
#include "core/expr/native_code.h"

#include <mutex>

namespace understudy {

JacobianSource::JacobianSource(std::shared_ptr<Graph> graph, std::vector<NodeId> derivatives,
                               std::vector<LoopEquations> loops, std::unordered_map<NodeId, int> cachedSlots,
                               bool nativeCode)
    : m_graph(std::move(graph)), m_derivatives(std::move(derivatives)), m_loops(std::move(loops)),
      m_cachedSlots(std::move(cachedSlots)), m_nativeCode(nativeCode)
{
    constexpr std::size_t cheap = 100'000;
    if (m_derivatives.size() < cheap / 20)
        derive(cheap);
}

const Jacobian& JacobianSource::get()
{
    // A model's systems share one graph, which deriving adds to.
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    if (!m_jacobian)
        derive(50'000'000);
    if (!m_jacobian)
        throw Error("the Jacobian is too dense for an implicit method; choose dopri5 or dop853");
    return *m_jacobian;
}

void JacobianSource::derive(std::size_t budget)
{
    Graph& graph = *m_graph;
    const int size = static_cast<int>(m_derivatives.size());
    const auto rows = gradients(graph, m_derivatives, 0, size, budget);
    if (!rows)
        return;
    std::vector<NodeId> values;
    Jacobian jacobian{.pattern = byColumns(graph, *rows, values)};
    for (const Gradient& row : *rows)
        values.push_back(!row.empty() && row.back().first == size ? row.back().second : graph.constant(0));
    TapeBuilder builder(graph);
    jacobian.tape = builder.build(values, {}, [this](NodeId id) {
        const auto found = m_cachedSlots.find(id);
        return found == m_cachedSlots.end() ? -1 : found->second;
    });

    std::vector<Tape*> tapes{&jacobian.tape};
    for (const Instruction& instruction : jacobian.tape.instructions) {
        if (instruction.op != Op::Sensitivity)
            continue;
        const int index = jacobian.tape.calls[instruction.index].target;
        const LoopEquations& equations = m_loops[index];
        const int unknowns = equations.loop.pattern.size;
        std::vector<NodeId> entries(std::size_t{1} * unknowns * equations.loop.inputs, graph.constant(0));
        const auto byInputs = gradients(graph, equations.residuals, unknowns, unknowns + equations.loop.inputs).value();
        for (int row = 0; row < unknowns; ++row) {
            for (const auto& [variable, entry] : byInputs[row])
                entries[(variable - unknowns) * unknowns + row] = entry;
        }
        tapes.push_back(&(jacobian.loopsInputs[index] = builder.build(entries)));
    }
    if (m_nativeCode)
        compileToNative(tapes);
    m_jacobian = std::move(jacobian);
    m_graph.reset();
}

} // namespace understudy
