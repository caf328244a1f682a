#include "core/surrogate/measured/ensemble.h"

#include "core/base/parallel.h"
#include "core/base/text.h"
#include "core/surrogate/measured/mean_network.h"

#include <numeric>
#include <optional>

namespace understudy {
namespace {

constexpr std::size_t mostDesigns = 16;
/// Of all members together, so that the surrogate stays quick.
constexpr int affordableStates = 24;

struct Order {
    Design design;
    Part hiddenFold = noPart;
    Random random;
};

std::vector<Member> fitAll(const std::vector<Order>& orders, const FitData& data, int jobs, const Progress& progress)
{
    std::vector<std::optional<Member>> fitted(orders.size());
    inParallel(orders.size(), jobs, [&](std::size_t k) {
        fitted[k].emplace(data, orders[k].design, orders[k].hiddenFold, orders[k].random, progress);
    });
    std::vector<Member> members;
    for (std::optional<Member>& member : fitted)
        members.push_back(std::move(*member));
    return members;
}

/// Best first, and without those that are stuck far above the best or run away.
std::vector<Member> soundOnes(std::vector<Member> members, const FitData& data)
{
    // Where rows are scarce, the closest fit is not the truest.
    const double allowed = data.scarce ? 4 : 1.5;
    std::erase_if(members, [](const Member& member) { return !std::isfinite(member.meanSquare()); });
    std::ranges::stable_sort(members, {}, &Member::meanSquare);
    while (!members.empty() && members.back().meanSquare() > allowed * members.front().meanSquare())
        members.pop_back();
    return members;
}

Network sideBySide(const std::vector<Member>& members)
{
    std::vector<Network> networks;
    for (const Member& member : members) {
        Network& network = networks.emplace_back(member.model().network);
        std::copy_n(member.model().starts[0], network.states(), network.initial.begin());
        network.tolerance = 3e-4F;
    }
    return meanOf(networks);
}

/// How long a run waits for its first state, in T0: longer than anything that the rows could show.
double restOf(const FitData& data)
{
    double longest = 100;
    for (const Stretch& stretch : data.stretches)
        longest = std::max(longest, 2 * std::reduce(stretch.gaps.begin(), stretch.gaps.end(), 0.0));
    return longest;
}

/// The share of some measured inputs that, when held, bring the network to rest near its usual range,
/// and to the same rest after its first state was moved by `shake`.
double settledShare(Network network, const FitData& data, float shake = 0)
{
    constexpr int points = 12;
    constexpr float farthest = 6;
    constexpr float mostDrift = 0.05F;
    const double rest = restOf(data);
    const std::vector<float> initial = network.initial;
    const auto integrator = Integrator::create(network, network.tolerance);
    int settled = 0;
    for (int k = 0; k < points; ++k) {
        // The first point is where the measurements start, which matters most.
        if (k == 1 && settled == 0)
            return 0;
        const Stretch& stretch = data.stretches[k % data.stretches.size()];
        std::vector<double> inputs;
        for (int j = 0; j < network.inputs(); ++j)
            inputs.push_back(network.frame.inputs[j].fromUnit<double>(stretch.inputs[stretch.rows() * k / points][j]));
        network.initial = initial;
        network.frame.rest = rest;
        if (!integrator->start(0, inputs))
            continue;
        const std::vector<float> reached = integrator->state();
        network.frame.rest = 1.7 * rest;
        for (int i = 0; i < network.states(); ++i)
            network.initial[i] += (k >> i % 3 & 1) == 0 ? shake : -shake;
        const auto stayed = [](float a, float b) { return std::abs(a) < farthest && std::abs(a - b) < mostDrift; };
        settled += integrator->start(0, inputs) && std::ranges::equal(reached, integrator->state(), stayed) ? 1 : 0;
    }
    return static_cast<double>(settled) / points;
}

/// Rows seldom show a long rest, so a member can fit them and still drift off. This drops the worse half in that.
void keepSteady(std::vector<Member>& members, const FitData& data)
{
    std::vector<double> shares;
    for (const Member& member : members)
        shares.push_back(settledShare(sideBySide({member}), data, 3));
    std::vector<double> sorted = shares;
    std::ranges::sort(sorted);
    for (std::size_t k = shares.size(); k-- > 0;) {
        if (shares[k] < sorted[sorted.size() / 2])
            members.erase(members.begin() + static_cast<std::ptrdiff_t>(k));
    }
}

/// Keeps the first members whose states fit into `states`, and at least one.
void keepWithin(std::vector<Member>& members, int states)
{
    const auto beyond = std::ranges::find_if(
        members, [&](const Member& member) { return (states -= member.model().network.states()) < 0; });
    members.erase(std::max(beyond, members.begin() + 1), members.end());
}

/// The errors of the members' mean on a fold that they have not seen. Empty if there is no member.
std::vector<float> errorsOnFold(const std::vector<Member>& members, const FitData& data, Part fold)
{
    std::vector<float> mean;
    for (const Member& member : members) {
        std::vector<float> errors;
        RowPass{.hiddenFold = fold, .hiddenErrors = &errors}.errors(member.model(), data);
        mean.resize(errors.size());
        for (std::size_t k = 0; k < errors.size(); ++k)
            mean[k] += errors[k] / static_cast<float>(members.size());
    }
    return mean;
}

std::string counted(std::size_t count, const std::string& noun)
{
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

} // namespace

std::string describe(const Design& design, std::size_t outputs)
{
    return counted(outputs + design.hiddenStates, "state") +
           (design.units == 0 ? ", linear"
                              : ", " + counted(design.units, "unit") + ", caution " + roundedText(design.caution, 3)) +
           (design.direct ? ", direct" : "");
}

Ensemble::Ensemble(const FitData& data, std::uint64_t seed, int jobs, const Progress& progress)
    : m_data(data), m_random(seed), m_jobs(jobs), m_progress(progress)
{
    search();
    if (!std::isfinite(m_tried[m_best].nrmse))
        throw Error("cannot be learned: every model runs away; the outputs may change too fast for these rows");
    progress.report(0.75, "Fitting the chosen design");
    fitMembers();
}

double Ensemble::errorOf(const Design& design)
{
    if (const auto known = std::ranges::find(m_tried, design, &TriedDesign::design); known != m_tried.end())
        return known->nrmse;
    m_progress.report(0.05 + 0.7 * static_cast<double>(std::min(m_tried.size(), mostDesigns)) / mostDesigns,
                      "Trying " + describe(design, m_data.frame.outputs.size()));
    const Part firstFold = m_data.scarce ? 0 : foldCount - 1;
    const int perFold = m_data.scarce && design.units > 0 ? 4 : 2;
    std::vector<Order> orders;
    for (Part fold = firstFold; fold < foldCount; ++fold) {
        for (int k = 0; k < perFold; ++k)
            orders.push_back({design, fold, m_random.fork()});
    }
    const std::vector<Member> fitted = fitAll(orders, m_data, m_jobs, m_progress);

    TriedDesign& tried = m_tried.emplace_back(TriedDesign{design});
    std::vector<Member>& validated = m_validated.emplace_back();
    std::vector<Member> runnersUp;
    std::vector<float> errors;
    for (auto first = fitted.begin(); first != fitted.end(); first += perFold) {
        const std::vector<Member> members = soundOnes({first, first + perFold}, m_data);
        const std::vector<float> found = errorsOnFold(members, m_data, orders[first - fitted.begin()].hiddenFold);
        if (found.empty())
            return INFINITY;
        errors.insert(errors.end(), found.begin(), found.end());
        validated.push_back(members.front());
        // A twin of too few is often wrong by itself, and then raises a false alarm.
        if (m_data.scarce && design.units > 0 && members.size() > 1)
            runnersUp.push_back(members[1]);
    }
    validated.insert(validated.end(), runnersUp.begin(), runnersUp.end());
    // The frame's range is 2.
    tried.nrmse = std::sqrt(meanSquareOf(errors)) / 2;
    tried.maxError = std::max(-std::ranges::min(errors), std::ranges::max(errors)) / 2;
    return tried.nrmse;
}

/// Changes one thing at a time, for as long as that clearly helps.
void Ensemble::search()
{
    constexpr double closeEnough = 1e-4;
    constexpr int mostHiddenStates = 7;
    constexpr int mostUnits = 32;
    Design best;
    double least = errorOf(best);
    // Cross-validation is itself noisy, so a design must win by this much.
    const double clearlyBetter = m_data.scarce ? 0.8 : 0.9;
    const auto adopts = [&](auto change) {
        Design design = best;
        change(design);
        if (design.hiddenStates < 0 || design.hiddenStates > mostHiddenStates || design.units > mostUnits ||
            least < closeEnough || m_tried.size() + 1 >= mostDesigns || !(errorOf(design) < clearlyBetter * least))
            return false;
        best = design;
        least = errorOf(design);
        return true;
    };
    for (bool moved = true; moved;) {
        const Design before = best;
        adopts([](Design& design) { design.direct = !design.direct; });
        // A resonance needs two states at once.
        while (adopts([](Design& design) { ++design.hiddenStates; }) ||
               adopts([](Design& design) { design.hiddenStates += 2; })) {
        }
        adopts([](Design& design) { --design.hiddenStates; });
        if (!adopts([](Design& design) { design.caution /= 5; }) && m_data.scarce)
            adopts([](Design& design) { design.caution *= 4; });
        adopts([](Design& design) { design.units *= 2; });
        moved = best != before;
    }
    // A linear model takes over if it is as good, and then sheds the states that it does not need.
    for (Design linear{best.hiddenStates, 0, best.direct}; linear.hiddenStates >= 0; --linear.hiddenStates) {
        if (!(errorOf(linear) <= std::max(least, closeEnough)))
            break;
        best = linear;
    }
    m_best = std::ranges::find(m_tried, best, &TriedDesign::design) - m_tried.begin();
    m_tried[m_best].chosen = true;
}

void Ensemble::fitMembers()
{
    const TriedDesign& best = m_tried[m_best];
    const int states = static_cast<int>(m_data.frame.outputs.size()) + best.design.hiddenStates;
    // A mean takes out the chance in a fit. Where there is little of that, it would only be slower.
    const bool averaged = m_data.scarce && best.design.units > 0 && best.nrmse > 2e-3;
    const int count = averaged ? std::max(4, 3 * affordableStates / (2 * states)) : 4;
    std::vector<Order> orders;
    for (int k = 0; k < count; ++k)
        orders.push_back({best.design, noPart, m_random.fork()});
    m_members = fitAll(orders, m_data, m_jobs, m_progress);
    // A fresh start can be unlucky, and this one is known to be good.
    m_members.push_back(m_validated[m_best].front());
    m_members.back().improve(m_data, true, 20, m_progress);
    m_members = soundOnes(std::move(m_members), m_data);
    if (m_members.empty())
        m_members = m_validated[m_best];
    keepSteady(m_members, m_data);
    keepWithin(m_members, averaged ? affordableStates : states);
    if (!averaged)
        m_members.front().improve(m_data, true, 150, m_progress);
}

void Ensemble::learnTestRows()
{
    inParallel(m_members.size(), m_jobs, [&](std::size_t k) { m_members[k].improve(m_data, false, 40, m_progress); });
    keepSteady(m_members, m_data);
    // With so few rows, a fold may hold all that shows some behaviour. A twin that missed it would raise false alarms.
    std::vector<Member>& twin = m_validated[m_best];
    inParallel(twin.size(), m_jobs, [&](std::size_t k) { twin[k].improve(m_data, false, 20, m_progress); });
}

GuardedNetwork Ensemble::networks() const
{
    std::vector<Member> others = m_validated[m_best];
    keepSteady(others, m_data);
    keepWithin(others, affordableStates / 2);
    GuardedNetwork both{.network = sideBySide(m_members), .twin = sideBySide(others)};
    if (std::min(settledShare(both.network, m_data), settledShare(both.twin, m_data)) >= 0.5)
        both.network.frame.rest = both.twin.frame.rest = restOf(m_data);
    return both;
}

std::string Ensemble::description() const
{
    const std::string design = describe(m_tried[m_best].design, m_data.frame.outputs.size());
    return (m_members.size() == 1 ? "a model" : "the mean of " + counted(m_members.size(), "model")) + " of " + design;
}

} // namespace understudy
