#include "core/study/selector/evaluation.h"

#include "core/base/text.h"
#include "core/study/wording.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace understudy {
namespace {

void add(Totals& totals, const Verdict& verdict)
{
    const Contest& contest = verdict.contest;
    ++totals.problems;
    totals.optimum += optimumSeconds(contest);
    totals.selector += contest.seconds[verdict.choice] + contest.choosingSeconds;
    for (std::size_t method = 0; method < totals.alone.size(); ++method)
        totals.alone[method] += contest.seconds[method];
}

std::string overheadText(double share)
{
    const double percent = 100 * share;
    return (percent < 100 ? roundedText(std::round(10 * percent) / 10) : roundedText(std::round(percent))) + " %";
}

} // namespace

double optimumSeconds(const Contest& contest)
{
    return std::ranges::min(contest.seconds);
}

int Totals::bestSingleMethod() const
{
    return static_cast<int>(std::ranges::min_element(alone) - alone.begin());
}

Evaluation evaluate(const MethodNetwork& network, const ClassTimings& timings)
{
    const Totals none{.alone = std::vector<double>(network.methods)};
    Evaluation evaluation{timings.problemClass, timings.sampling, none, none, none};
    std::vector<int> sizes;
    for (const Contest& contest : timings.contests) {
        if (!contest.heldOut)
            continue;
        evaluation.verdicts.push_back({contest, network.winner(network.scores(contest.features, contest.allowed))});
        sizes.push_back(contest.size);
    }
    if (sizes.empty())
        return evaluation;
    std::ranges::sort(sizes);
    evaluation.largestSmallSize = sizes[(sizes.size() - 1) / 2];

    std::map<std::string, double> specimens;
    for (const Verdict& verdict : evaluation.verdicts) {
        add(evaluation.all, verdict);
        add(verdict.contest.size <= evaluation.largestSmallSize ? evaluation.small : evaluation.large, verdict);
        specimens[verdict.contest.specimen] += optimumSeconds(verdict.contest);
    }
    const auto largest = std::ranges::max_element(specimens, {}, [](const auto& entry) { return entry.second; });
    evaluation.specimens = static_cast<int>(specimens.size());
    evaluation.largestSpecimen = largest->first;
    evaluation.largestShare = largest->second / evaluation.all.optimum;
    return evaluation;
}

std::vector<std::vector<std::string>> tableOf(const Evaluation& evaluation)
{
    std::vector<std::vector<std::string>> table{{"held out", "problems", "optimum"}};
    for (const std::string_view method : infoOf(evaluation.problemClass).methods)
        table[0].emplace_back(method);
    table[0].insert(table[0].end(), {"selector", "overhead"});
    const auto addRow = [&](const std::string& name, const Totals& totals) {
        if (totals.problems == 0)
            return;
        auto& row =
            table.emplace_back(std::vector{name, std::to_string(totals.problems), durationText(totals.optimum)});
        for (const double seconds : totals.alone)
            row.push_back(durationText(seconds));
        row.insert(row.end(), {durationText(totals.selector), overheadText(totals.overhead())});
    };
    const std::string limit = std::to_string(evaluation.largestSmallSize);
    addRow("all", evaluation.all);
    addRow("small (n ≤ " + limit + ")", evaluation.small);
    addRow("large (n > " + limit + ")", evaluation.large);
    return table;
}

std::string contestInWords(const Evaluation& evaluation)
{
    const Totals& all = evaluation.all;
    if (all.problems == 0)
        return "No such problem arose in the held-out diagrams.";
    const int best = all.bestSingleMethod();
    return "The best single method, " + std::string(infoOf(evaluation.problemClass).methods[best]) +
           ", has an overhead of " + overheadText(all.overheadOf(all.alone[best])) + ". Of " +
           std::to_string(evaluation.specimens) + " held-out diagrams, the largest makes up " +
           overheadText(evaluation.largestShare) + ".";
}

} // namespace understudy
