#include "ui/inspector/diagram_form.h"

#include "core/compile/compile.h"
#include "core/diagram/parameter_scope.h"
#include "core/solve/ode_method.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/document/document.h"
#include "ui/document/edits.h"

#include <QLabel>

namespace understudy {
namespace {

std::vector<ParamSpec> simulationSpecs()
{
    const SimulationSettings defaults;
    return {
        {.name = "start", .defaultValue = defaults.start, .unit = "s"},
        {.name = "stop", .defaultValue = defaults.stop, .unit = "s"},
        {.name = "method", .defaultValue = defaults.method, .kind = ParamKind::Choice, .choices = odeMethodNames()},
        {.name = "rtol", .defaultValue = defaults.rtol, .help = "Relative tolerance"},
        {.name = "atol", .help = "Absolute tolerance. Without it, each state's follows its own size."},
        {.name = "max_step", .help = "The longest step, if there is to be a limit", .unit = "s"},
    };
}

} // namespace

DiagramForm::DiagramForm(Document& document) : Form(document)
{
    add(makeLabel(tr("Diagram"), "title"));
    addHeading(tr("Simulation"));
    addFields(simulationSpecs(),
              bindingFor(&Diagram::simulation, [&document](const std::string& name, const Value& value) {
                  Diagram trial{.parameters = document.level().parameters};
                  // The two ends of the span make sense only together.
                  for (const Field& setting : document.level().simulation) {
                      if ((name == "start" || name == "stop") && (setting.name == "start" || setting.name == "stop"))
                          trial.simulation.set(setting.name, setting.value);
                  }
                  edits::setField(trial.simulation, name, value);
                  compile(trial, document.registry());
                  return name == "method" ? QString() : evaluatedText(value, trial.parameters);
              }));

    addHeading(tr("Parameters"));
    add(makeLabel(tr("Any block may use these in its expressions. Empty one to remove it."), "help"));
    const Binding parameters =
        bindingFor(&Diagram::parameters, [&document](const std::string& name, const Value& value) {
            Fields trial = document.level().parameters;
            edits::setField(trial, name, value);
            const ParameterScope checked(trial, {});
            return evaluatedText(value, trial);
        });
    addFields({}, parameters);
    addNewValueLine(parameters);
}

Form::Binding DiagramForm::bindingFor(Fields Diagram::*fields, decltype(Binding::check) check)
{
    const auto write = [this, fields](const std::string& name, const Value& value) {
        document().edit(tr("Set %1").arg(toQt(name)),
                        [&](Diagram& diagram) { edits::setField(diagram.*fields, name, value); });
    };
    return {[this, fields] { return document().level().*fields; }, write, std::move(check)};
}

} // namespace understudy
