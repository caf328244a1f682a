#include "core/study/profile.h"

#include "core/schedule/model.h"

#include <algorithm>
#include <numeric>

namespace understudy {
namespace {

/// Stands between a tape and its code. Only a profiled model has any, so an ordinary run pays nothing.
struct Counter {
    TapeEntry entry;
    std::shared_ptr<void> nativeCode;
    double runs = 0;
};

void runCounted(const TapeFrame* frame, const double* states, double* outputs, double time)
{
    auto* counter = static_cast<Counter*>(frame->tape->nativeCode.get());
    ++counter->runs;
    counter->entry(frame, states, outputs, time);
}

/// The tape's model is the profile's own, and has not begun to run.
void count(const Tape& shared)
{
    auto& tape = const_cast<Tape&>(shared);
    if (tape.entry != runCounted) {
        tape.nativeCode = std::make_shared<Counter>(Counter{tape.entry, tape.nativeCode});
        tape.entry = runCounted;
    }
}

double runsOf(const Tape& tape)
{
    return static_cast<const Counter*>(tape.nativeCode.get())->runs;
}

std::vector<const Tape*> tapesOf(const System& s)
{
    std::vector<const Tape*> tapes{&s.before,      &s.instant,      &s.settle,         &s.derivative,  &s.delays,
                                   &s.guards.tape, &s.forcing.tape, &s.histories.tape, &s.outputs.tape};
    for (const Loop& loop : s.loops)
        tapes.insert(tapes.end(), {&loop.residual, &loop.residualAndJacobian});
    return tapes;
}

// Costs are in units of one addition. Only their ratios matter.
double costOf(const Tape& tape, const Instruction& instruction)
{
    using enum Op;
    const Op op = instruction.op;
    if (op == Multiply) {
        const CallSite& site = tape.calls[instruction.index];
        const int end = instruction.index + 1 < std::ssize(tape.calls) ? tape.calls[instruction.index + 1].arguments
                                                                       : tape.callBufferSize;
        return 0.5 * (site.results - site.arguments) * (end - site.results);
    }
    if (op == Div || op == Sqrt)
        return 5;
    if (op == Pow || op == Atan2 || op == Tanh || op == Sinh)
        return 40;
    if (op >= Exp && op <= Cosh)
        return 20;
    if (op == Count || op == Element || isFeedRead(op) || isCall(op))
        return 12;
    return isArithmetic(op) ? 1 : 0;
}

/// What the solver and the driver spend each time that a tape runs, for each state, unknown, guard or signal.
constexpr double costOfState = 5;
constexpr double costOfJacobianEntry = 30;
constexpr double costOfUnknown = 40;
constexpr double costOfGuard = 8;
constexpr double costOfHistory = 25;
constexpr double costOfOutput = 6;
constexpr double costOfInstant = 250;

/// Counts what a model's tapes do, and charges it to its blocks.
class Meter {
public:
    void attach(const std::shared_ptr<const Model>& model)
    {
        m_model = model;
        m_systems.clear();
        watch(model->system);
        for (const OutsideBlock& block : model->outside) {
            if (block.upstream)
                watch(*block.upstream);
        }
    }

    const Model& model() const { return *m_model; }

    /// By block.
    std::vector<double> costs()
    {
        m_costs.assign(m_model->blocks.size(), 0);
        for (const auto& [system, jacobian] : m_systems) {
            for (const Tape* tape : tapesOf(*system))
                chargeOperations(*tape);
            chargeSolver(*system);
            if (jacobian != nullptr)
                chargeJacobian(*system, *jacobian);
        }
        return m_costs;
    }

private:
    void watch(const System& system)
    {
        std::ranges::for_each(tapesOf(system), [](const Tape* tape) { count(*tape); });
        const_cast<System&>(system).jacobian = [&used = m_systems[&system],
                                                get = system.jacobian]() -> const Jacobian& {
            used = &get();
            count(used->tape);
            return *used;
        };
    }

    void charge(int block, double cost)
    {
        if (block >= 0)
            m_costs[block] += cost;
    }

    void chargeOperations(const Tape& tape)
    {
        for (std::size_t i = 0; i < tape.instructions.size(); ++i)
            charge(tape.owners[i], runsOf(tape) * costOf(tape, tape.instructions[i]));
    }

    void chargeSolver(const System& system)
    {
        for (const StateInfo& state : system.states)
            charge(state.block, runsOf(system.derivative) * costOfState);
        for (const Loop& loop : system.loops) {
            const double runs = runsOf(loop.residual) + runsOf(loop.residualAndJacobian);
            for (const int block : loop.blocks)
                charge(block, runs * costOfUnknown * loop.pattern.size / static_cast<double>(loop.blocks.size()));
        }
        for (const int block : system.historyBlocks)
            charge(block, runsOf(system.histories.tape) * costOfHistory);
        for (const int block : system.outputBlocks)
            charge(block, runsOf(system.outputs.tape) * costOfOutput);
        std::vector<int> switching = system.scheduleBlocks;
        for (const Guard& guard : system.guardInfo) {
            charge(guard.block, runsOf(system.guards.tape) * costOfGuard);
            switching.push_back(guard.block);
        }
        for (const int block : switching)
            charge(block, runsOf(system.instant) * costOfInstant / static_cast<double>(switching.size()));
    }

    void chargeJacobian(const System& system, const Jacobian& jacobian)
    {
        chargeOperations(jacobian.tape);
        for (const int row : jacobian.pattern.rows)
            charge(system.states[row].block, runsOf(jacobian.tape) * costOfJacobianEntry);
    }

    std::shared_ptr<const Model> m_model;
    std::map<const System*, const Jacobian*> m_systems; ///< With its Jacobian, once a method has asked for that.
    std::vector<double> m_costs;
};

/// `blocks` has each subsystem before what is inside it.
std::vector<TimeShare> rolledUp(std::vector<TimeShare> blocks)
{
    std::map<std::string, std::size_t> places;
    for (std::size_t i = 0; i < blocks.size(); ++i)
        places[blocks[i].block] = i;
    const auto sort = [](std::vector<TimeShare>& parts) {
        std::ranges::sort(parts, {},
                          [](const TimeShare& part) { return std::pair(-part.seconds, std::string_view(part.block)); });
    };
    TimeShare top;
    for (; !blocks.empty(); blocks.pop_back()) {
        TimeShare& block = blocks.back();
        const std::size_t slash = block.block.rfind('/');
        TimeShare& parent = slash == std::string::npos ? top : blocks[places.at(block.block.substr(0, slash))];
        parent.seconds += block.seconds;
        parent.share += block.share;
        sort(block.parts);
        parent.parts.push_back(std::move(block));
    }
    sort(top.parts);
    return std::move(top.parts);
}

} // namespace

Profile profileDiagram(const Diagram& diagram, RunOptions options, const Registry& registry, const Progress& progress)
{
    Meter meter;
    options.onCompiled = [&](const std::shared_ptr<const Model>& model) { meter.attach(model); };
    const RunResult run = runDiagram(diagram, options, registry, progress);

    double rest = run.seconds;
    for (const auto& [block, seconds] : run.selfSteppingSeconds)
        rest = std::max(rest - seconds, 0.0);
    const std::vector<double> costs = meter.costs();
    const double total = std::reduce(costs.begin(), costs.end());
    std::vector<TimeShare> blocks;
    for (std::size_t i = 0; i < costs.size(); ++i) {
        const std::string& block = meter.model().blocks[i];
        const auto measured = run.selfSteppingSeconds.find(block);
        const bool isMeasured = measured != run.selfSteppingSeconds.end();
        const double part = total > 0 ? costs[i] / total : 1 / static_cast<double>(costs.size());
        const double seconds = (isMeasured ? measured->second : 0) + rest * part;
        blocks.push_back({block, seconds, seconds / run.seconds, isMeasured});
    }
    return {run.seconds, run.method, run.steps, run.events, rolledUp(std::move(blocks))};
}

} // namespace understudy
