#include "app/selector_report.h"

#include <algorithm>

namespace understudy {
namespace {

Fields named(std::span<const std::string_view> names, const std::vector<double>& values)
{
    Fields fields;
    for (std::size_t k = 0; k < values.size(); ++k)
        fields.set(names[k], values[k]);
    return fields;
}

Fields fieldsOf(const Totals& totals, const ClassInfo& info)
{
    return {{"problems", totals.problems},
            {"optimum_seconds", totals.optimum},
            {"alone_seconds", named(info.methods, totals.alone)},
            {"selector_seconds", totals.selector},
            {"overhead", totals.overhead()}};
}

Fields fieldsOf(const Evaluation& evaluation)
{
    const ClassInfo info = infoOf(evaluation.problemClass);
    Value::List problems;
    for (const auto& [contest, choice] : evaluation.verdicts)
        problems.emplace_back(Fields{{"specimen", contest.specimen},
                                     {"problem", contest.problem},
                                     {"size", contest.size},
                                     {"features", named(info.features, contest.features)},
                                     {"seconds", named(info.methods, contest.seconds)},
                                     {"choosing_seconds", contest.choosingSeconds},
                                     {"choice", std::string(info.methods[choice])}});
    const int best = evaluation.all.bestSingleMethod();
    return {{"seed", static_cast<double>(evaluation.sampling.seed)},
            {"every", evaluation.sampling.every},
            {"specimens", evaluation.specimens},
            {"best_single_method", std::string(info.methods[best])},
            {"best_single_overhead", evaluation.all.overheadOf(evaluation.all.alone[best])},
            {"largest_specimen", evaluation.largestSpecimen},
            {"largest_specimen_share", evaluation.largestShare},
            {"largest_small_size", evaluation.largestSmallSize},
            {"all", fieldsOf(evaluation.all, info)},
            {"small", fieldsOf(evaluation.small, info)},
            {"large", fieldsOf(evaluation.large, info)},
            {"problems", std::move(problems)}};
}

std::size_t lettersIn(const std::string& text)
{
    return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; });
}

/// The first column is set to the left, and the others to the right.
std::string aligned(const std::vector<std::vector<std::string>>& table)
{
    std::vector<std::string> lines(table.size());
    for (std::size_t column = 0; column < table[0].size(); ++column) {
        std::size_t width = 0;
        for (const auto& row : table)
            width = std::max(width, lettersIn(row[column]));
        for (std::size_t row = 0; row < table.size(); ++row) {
            const std::string& cell = table[row][column];
            const std::string padding(width - lettersIn(cell), ' ');
            lines[row].append("  ").append(column == 0 ? cell + padding : padding + cell);
        }
    }
    std::string text;
    for (const std::string& line : lines)
        text.append(line).append("\n");
    return text;
}

} // namespace

std::string reportText(const std::vector<Evaluation>& evaluations)
{
    std::string text;
    for (const Evaluation& evaluation : evaluations) {
        text.append(text.empty() ? "" : "\n\n").append(infoOf(evaluation.problemClass).name).append("\n");
        if (evaluation.all.problems > 0)
            text += aligned(tableOf(evaluation));
        text.append("  ").append(contestInWords(evaluation));
    }
    return text;
}

Fields reportFields(const std::vector<Evaluation>& evaluations)
{
    Fields overhead;
    Fields classes;
    for (const Evaluation& evaluation : evaluations) {
        const std::string_view name = infoOf(evaluation.problemClass).name;
        overhead.set(name, evaluation.all.overhead());
        classes.set(name, fieldsOf(evaluation));
    }
    return {{"overhead", std::move(overhead)}, {"classes", std::move(classes)}};
}

Value::List reportList(const DecisionLog& log)
{
    Value::List list;
    for (const Decision& decision : log.decisions) {
        const ClassInfo info = infoOf(decision.problemClass);
        Fields fields{{"class", std::string(info.name)},
                      {"system", decision.system},
                      {"time", decision.time},
                      {"method", std::string(info.methods[decision.method])},
                      {"features", named(info.features, decision.features)},
                      {"scores", named(info.methods, decision.scores)}};
        if (!decision.reason.empty())
            fields.set("reason", decision.reason);
        list.emplace_back(std::move(fields));
    }
    return list;
}

} // namespace understudy
