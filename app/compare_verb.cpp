#include "app/assessment_report.h"
#include "app/data_verbs.h"
#include "app/verb.h"
#include "blocks/library.h"
#include "core/diagram/diagram_file.h"
#include "core/study/compare.h"
#include "ui/entry_points.h"

namespace understudy {
namespace {

struct CompareArguments {
    std::filesystem::path diagram;
    std::filesystem::path plot;
    RunOptions options;
    TableComparison data;
    bool json = false;
};

void compare(const CompareArguments& given)
{
    std::vector<std::filesystem::path> sources{given.diagram, given.options.inputTable};
    for (const auto& [block, file] : given.options.swaps)
        sources.push_back(file);
    checkDestination(given.plot, sources);
    const Assessment assessment =
        compareDiagram(readDiagram(given.diagram), given.options, standardBlocks(), terminalProgress());
    if (!given.plot.empty())
        saveFigures(assessment, given.plot);
    printLine(given.json ? toJson(assessmentFields(assessment)) : assessmentText(assessment));
}

void compareEither(const CompareArguments& given)
{
    if (given.data == TableComparison{}) {
        if (given.diagram.empty())
            throw UsageError("compare needs a DIAGRAM, or else --data and --surrogate");
        compare(given);
        return;
    }
    if (!given.diagram.empty() || !given.options.swaps.empty())
        throw UsageError("--data, --surrogate and --skip go with no diagram and no --swap");
    compareWithTable(given.data, given.plot, given.json);
}

} // namespace

Verb compareVerb()
{
    return {"compare", "Sets surrogates against their real blocks, or against measured data", [](Arguments& arguments) {
                const auto given = std::make_shared<CompareArguments>();
                arguments.path("DIAGRAM", "", "The diagram's file", given->diagram);
                declareComparison(arguments, given->data);
                arguments.path("--plot", "P.png", "Draws both runs and their difference", given->plot);
                arguments.runOptions(given->options);
                arguments.flag("--json", "Prints the errors and times as JSON", given->json);
                return std::function<void()>([given] { compareEither(*given); });
            }};
}

} // namespace understudy
