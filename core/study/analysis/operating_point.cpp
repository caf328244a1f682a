#include "core/study/analysis/operating_point.h"

#include "core/base/instant.h"
#include "core/base/text.h"
#include "core/compile/cone.h"
#include "core/compile/system_builder.h"
#include "core/study/analysis/cut_equations.h"

#include <algorithm>

namespace understudy {
namespace {

using Kind = Quantity::Kind;

std::vector<Waveform> inputsOf(const CompiledDiagram& compiled, const std::filesystem::path& table,
                               const std::vector<NamedValue>& inports)
{
    const auto constant = [&](double value) {
        return Waveform::throughPoints(std::array{compiled.settings.start, compiled.settings.stop},
                                       std::array{value, value});
    };
    std::vector<Waveform> inputs =
        table.empty() ? std::vector(compiled.inputs.size(), constant(0)) : readInputs(compiled, table);
    for (const auto& [name, value, block] : inports) {
        const auto found = std::ranges::find(compiled.inputs, name);
        if (found == compiled.inputs.end())
            throw Error("there is no Inport " + inQuotes(name) + suggestion(name, compiled.inputs));
        inputs[found - compiled.inputs.begin()] = constant(value);
    }
    return inputs;
}

/// Tells apart the quantities of one kind in one block: by the names that the block gives its states, or by number.
void nameApart(std::vector<Quantity>& quantities, const System& system, const Netlist& netlist)
{
    std::map<std::pair<int, Kind>, std::vector<Quantity*>> siblings;
    for (std::size_t i = 0; i < quantities.size(); ++i)
        siblings[{system.states[i].block, quantities[i].kind}].push_back(&quantities[i]);
    for (const auto& [key, group] : siblings) {
        const Block& block = *netlist.instances[key.first].block;
        const Value* states =
            key.second == Kind::State && block.surrogate.empty() ? block.params.find("states") : nullptr;
        const Value::List* declared = states != nullptr ? states->list() : nullptr;
        for (int k = 0; k < std::ssize(group); ++k) {
            const Fields* fields =
                declared != nullptr && declared->size() == group.size() ? (*declared)[k].fields() : nullptr;
            if (const Value* name = fields != nullptr ? fields->find("name") : nullptr)
                group[k]->name += "." + paramText(*name);
            else if (group.size() > 1)
                group[k]->name = channelName(group[k]->name, k);
        }
    }
}

/// `used` is the part of the cut equations that matters.
std::vector<std::string> caveatsOf(const Equations& equations, const Cone& used, const Netlist& netlist)
{
    const Graph& graph = *equations.graph;
    std::map<std::string, std::set<std::string>> blocks;
    for (const Equations::StandIn& standIn : equations.standIns) {
        blocks[standIn.gap < 0 ? "Taken by the mean of the output" : "Taken to follow the input at once"].insert(
            netlist.pathOf(equations.signalBlocks[standIn.signal]));
    }
    for (NodeId id = 0; id < std::ssize(used.contains); ++id) {
        if (!used.contains[id] || graph[id].op != Op::Held)
            continue;
        const Node& choice = graph[graph.operand(id, 0)];
        const auto isSample = [&](NodeId branch) { return graph[branch].op == Op::Sampled; };
        if (choice.op == Op::Select && std::ranges::any_of(choice.operands, isSample))
            blocks["Taken to hold their values, which only an event changes"].insert(netlist.pathOf(graph[id].owner));
    }
    std::vector<std::string> caveats;
    caveats.reserve(blocks.size());
    for (const auto& [treatment, names] : blocks)
        caveats.push_back(treatment + ": " + listed({names.begin(), names.end()}) + ".");
    return caveats;
}

} // namespace

OperatingPoint::OperatingPoint(const Diagram& diagram, const RunOptions& options,
                               const std::vector<NamedValue>& inports, const Registry& registry)
{
    const Diagram changed = withOptions(diagram, options, registry);
    const CompiledDiagram compiled = compile(changed, registry, {.nativeCode = false});
    m_settings = compiled.settings;
    m_inputs = inputsOf(compiled, options.inputTable, inports);
    for (Model* model : {&m_running, &m_cut}) {
        model->file = compiled.model->file;
        model->blocks = compiled.model->blocks;
        model->inputs = compiled.model->inputs;
    }
    build(changed, registry);
    m_evaluator = std::make_unique<Evaluator>(m_cut, m_cut.system, 1e-11);
    m_instants = std::make_unique<EventIteration>(*m_evaluator);
    m_position.z.resize(m_quantities.size());
    m_position.f.resize(m_quantities.size());
    m_position.jacobian.resize(pattern().rows.size() + m_quantities.size());
}

void OperatingPoint::build(const Diagram& diagram, const Registry& registry)
{
    Netlist netlist = flatten(diagram, {diagram.parameters, diagram.file.parent_path()}, registry);
    assignChannels(netlist);
    for (Instance& instance : netlist.instances)
        instance.inLoop = true; // A block that has the choice then gives equations.
    Equations equations;
    buildEquations(equations, netlist, registry);
    if (!equations.outside.empty())
        throw Error(m_cut.placeOf(equations.outside[0].block),
                    "it advances itself, so it has no equations to analyse; train a surrogate and swap that in");
    Graph& graph = *equations.graph;
    const auto memoryLeaf = [&](int k) {
        return graph.leaf(Op::Slot, equations.firstMemorySlot + k, Variability::Discrete);
    };
    const NodeId uncutSize = graph.size();
    const CutEquations cut = cutOpen(equations, netlist);

    std::vector<NodeId> checks;
    for (const Equations::Expected& expected : cut.equations.expectations) {
        m_expectations.push_back(expected.info);
        checks.insert(checks.end(), {expected.condition, expected.shown});
    }
    std::vector<NodeId> roots = checks;
    for (int k = 0; k < std::ssize(cut.quantities); ++k) {
        if (!cut.quantities[k].isSampled())
            roots.push_back(graph.leaf(Op::State, k));
        if (cut.delays[k] != noNode)
            roots.push_back(cut.delays[k]);
    }
    const Cone used = coneOf(cut.equations, roots);

    m_caveats = caveatsOf(equations, used, netlist);
    for (const Equations::StandIn& standIn : equations.standIns) {
        m_isAveraged = m_isAveraged || standIn.gap < 0;
        if (standIn.gap >= 0)
            m_gapSlots.push_back(equations.firstMemorySlot + standIn.gap);
    }

    SystemRequest running;
    SystemRequest atPoint{.whole = false};
    for (const int k : used.states) {
        m_quantities.push_back(cut.quantities[k]);
        running.results.push_back({cut.equations.states[k].info.block, "", cut.originals[k]});
        atPoint.results.push_back({-1, "", graph.leaf(Op::State, k)});
    }
    for (const int k : used.states)
        atPoint.results.push_back({-1, "", cut.delays[k] != noNode ? cut.delays[k] : graph.constant(0)});
    for (const NodeId check : checks)
        atPoint.results.push_back({-1, "", check});
    for (const int k : used.memories) {
        m_memorySlots.push_back(equations.firstMemorySlot + k);
        running.results.push_back({equations.memories[k].block, "", memoryLeaf(k)});
    }
    m_running.outputs.resize(running.results.size());
    m_running.feeds = m_cut.feeds = static_cast<int>(equations.feeds.size());
    const NodeId cutSize = graph.size();
    m_running.system = buildSystem(equations, netlist, uncutSize, running);
    m_cut.system = buildSystem(cut.equations, netlist, cutSize, atPoint);
    nameApart(m_quantities, m_cut.system, netlist);
}

void OperatingPoint::runTo(double time, const Progress& progress)
{
    SimulationSettings settings = m_settings;
    const bool atStart = time == settings.start;
    settings.samples = 2;
    settings.stop = atStart ? time + std::max(1e-12 * (settings.stop - time), 1e3 * instantWidth(time)) : time;
    const Table table = simulate(m_running, settings, {m_inputs}, progress).table;
    if (!atStart && table.time.back() < time)
        throw Error({.time = table.time.back()}, "the run stops before t = " + roundedText(time));
    std::vector<double> run;
    for (const Column& column : table.columns)
        run.push_back(atStart ? column.values.front() : column.values.back());

    m_instants->initialise(settings.start, instantWidth(settings.start), m_position.z.data());
    std::copy_n(run.begin(), m_quantities.size(), m_position.z.begin());
    for (std::size_t k = 0; k < m_memorySlots.size(); ++k)
        m_evaluator->slots()[m_memorySlots[k]] = run[m_quantities.size() + k];
    m_time = time;
    evaluate();
    if (!m_cut.system.loops.empty() && !m_isAveraged)
        checkAgainstRun(run);
    const std::vector<double> results = readResults();
    for (std::size_t i = 0; i < m_quantities.size(); ++i) {
        if (m_quantities[i].kind == Kind::Delay)
            m_quantities[i].seconds = results[m_quantities.size() + i];
    }
}

/// An algebraic loop with several solutions is solved afresh here, while the run has followed one of them.
void OperatingPoint::checkAgainstRun(std::span<const double> run) const
{
    for (std::size_t i = 0; i < m_quantities.size(); ++i) {
        if (m_quantities[i].kind == Kind::Output && std::abs(m_position.f[i] - run[i]) > 1e-3 * std::abs(run[i]) + 1e-9)
            throw Error({.block = m_quantities[i].block, .time = m_time},
                        "an algebraic loop before it has several solutions here, so its slope is not known");
    }
}

void OperatingPoint::holdSourcesAt(double time)
{
    m_time = time;
    for (const int slot : m_gapSlots)
        m_evaluator->slots()[slot] = 0;
    auto input = m_inputs.begin();
    for (std::size_t i = 0; i < m_quantities.size(); ++i) {
        if (m_quantities[i].kind == Kind::Input)
            m_position.z[i] = (input++)->at(time);
    }
    evaluate();
}

bool OperatingPoint::isMoving() const
{
    for (std::size_t i = 0; i < m_quantities.size(); ++i) {
        if (m_quantities[i].kind == Kind::State && m_position.f[i] != 0)
            return true;
    }
    return false;
}

void OperatingPoint::evaluate()
{
    double* const z = m_position.z.data();
    const double width = std::max(instantWidth(m_time), 1e-30 * (m_settings.stop - m_settings.start));
    m_instants->process(m_time, width, z);
    m_evaluator->derivative(m_time, z, m_position.f.data());
    for (std::size_t i = 0; i < m_quantities.size(); ++i) {
        if (!std::isfinite(m_position.f[i]))
            m_evaluator->explain(m_time, z, m_cut.system.states[i].block, "what it is given is not a finite number");
    }
    m_evaluator->jacobian(m_time, z, m_position.jacobian.data());
    m_position.slots = m_evaluator->slots();
}

bool OperatingPoint::moveTo(std::vector<double> z)
{
    const Position before = m_position;
    m_position.z = std::move(z);
    try {
        evaluate();
        return true;
    } catch (const Error&) {
        restore(before);
        return false;
    }
}

void OperatingPoint::restore(const Position& position)
{
    m_position = position;
    std::ranges::copy(position.slots, m_evaluator->slots().begin());
    m_instants->settle(m_time, m_position.z.data());
}

std::vector<double> OperatingPoint::readResults()
{
    const Tape& tape = m_cut.system.outputs.tape;
    std::vector<double> results(tape.outputs);
    m_evaluator->routine(tape)(m_time, m_position.z.data(), results.data());
    return results;
}

void OperatingPoint::checkExpectations()
{
    const std::vector<double> results = readResults();
    for (std::size_t k = 0; k < m_expectations.size(); ++k) {
        const std::size_t condition = 2 * (m_quantities.size() + k);
        if (results[condition] == 0)
            throw m_expectations[k].failure(m_cut.placeOf(m_expectations[k].block), results[condition + 1]);
    }
}

Slopes OperatingPoint::slopes() const
{
    Slopes slopes{m_quantities};
    forEachEntry(m_evaluator->pattern(), [&](int entry, int row, int column) {
        const double value = m_position.jacobian[entry];
        if (!std::isfinite(value))
            throw Error({.block = m_quantities[row].block},
                        "its slope by " + m_quantities[column].name +
                            " is not finite at this point, as for a square root of 0");
        if (value != 0)
            slopes.entries.push_back({row, column, value});
    });
    for (Quantity& quantity : slopes.quantities) {
        if (quantity.kind == Kind::Delay && quantity.seconds <= 0) // A variable delay that is a wire just now.
            quantity.seconds = 1e-9 * (m_settings.stop - m_settings.start);
    }
    return slopes;
}

std::vector<NamedValue> OperatingPoint::values(std::initializer_list<Kind> kinds) const
{
    std::vector<NamedValue> found;
    for (std::size_t i = 0; i < m_quantities.size(); ++i) {
        const Kind kind = m_quantities[i].kind;
        if (std::ranges::count(kinds, kind) > 0)
            found.push_back({m_quantities[i].name, (kind == Kind::Output ? m_position.f : m_position.z)[i] + 0.0,
                             m_quantities[i].block});
    }
    return found;
}

} // namespace understudy
