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
    checkDestination(given.plot, sourcesOf(given.options, {given.diagram}));
    const Assessment assessment =
        compareDiagram(readDiagram(given.diagram), given.options, standardBlocks(), terminalProgress());
    if (!given.plot.empty())
        saveFigures(assessment, given.plot);
    printLine(given.json ? toJson(assessmentFields(assessment)) : assessmentText(assessment));
}

void compareEither(const CompareArguments& given)
{
    if (!given.data.table.empty())
        compareWithTable(given.data, given.plot, given.json);
    else if (!given.diagram.empty())
        compare(given);
    else
        throw UsageError("compare needs a DIAGRAM, or else --data and --surrogate");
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
                arguments.allowOnly("--data", {"--surrogate", "--skip", "--plot", "--json"});
                return std::function<void()>([given] { compareEither(*given); });
            }};
}

} // namespace understudy
