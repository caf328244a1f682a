#include "core/study/linearise.h"

#include "core/base/text.h"

#include <algorithm>

namespace understudy {
namespace {

using Kind = Quantity::Kind;

std::vector<int> joined(std::vector<int> first, const std::vector<int>& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

bool isSampled(const Slopes& slopes)
{
    return std::ranges::any_of(slopes.quantities, &Quantity::isSampled);
}

/// Sampled blocks that lie off the way between the ports should not force their period on the model.
Slopes withoutBystanders(const Slopes& slopes, std::vector<std::string>& notes)
{
    const std::vector<bool> between = slopes.betweenPorts();
    std::vector<int> kept;
    std::vector<std::string> dropped;
    for (int i = 0; i < std::ssize(between); ++i) {
        const Quantity& quantity = slopes.quantities[i];
        if (between[i] || quantity.kind == Kind::Input || quantity.kind == Kind::Output)
            kept.push_back(i);
        else if (quantity.kind != Kind::Sampler)
            dropped.push_back(quantity.name);
    }
    if (!dropped.empty())
        notes.push_back(
            "Left out, since no small signal passes there from an Inport to an Outport: " + listed(dropped) + ".");
    return slopes.part(kept);
}

void describe(LinearModel& model, Slopes slopes, const Progress& progress, std::vector<std::string>& notes)
{
    const bool hasPorts = !model.point.inputs.empty() && !model.point.outputs.empty();
    if (!hasPorts)
        notes.emplace_back("A Bode plot needs an Inport and an Outport in the top diagram.");
    else if (isSampled(slopes))
        slopes = withoutBystanders(slopes, notes);
    if (const std::string obstacle = slopes.whyNotOneRate(); !obstacle.empty())
        throw Error("no linear model with one period describes this diagram: " + obstacle);
    progress.report(0.3, "Finding the poles");
    model.poles = polesOf(slopes, progress);
    if (isSampled(slopes)) {
        model.period = std::ranges::find_if(slopes.quantities, &Quantity::isSampled)->seconds;
        slopes = fromTickToTick(slopes);
        notes.push_back("The model goes from tick to tick, every " + roundedText(model.period) +
                        " s, with the Inports held in between. A pole z is given as log(z) / period.");
    }
    model.slopes = std::move(slopes);
    model.response = frequencyResponse(model.slopes, model.poles.all, progress);
    const auto isNan = [](double value) { return std::isnan(value); };
    const auto isSilent = [&](const Column& column) { return std::ranges::all_of(column.values, isNan); };
    if (hasPorts && std::ranges::all_of(model.response.bode.columns, isSilent))
        notes.emplace_back("No small signal reaches an Outport at this point. A limit that is reached, a dead zone, a "
                           "relay and a quantizer are all flat.");
}

} // namespace

std::vector<int> LinearModel::states() const
{
    return slopes.ofKind(period > 0 ? Kind::Memory : Kind::State);
}

std::vector<int> LinearModel::inputs() const
{
    return joined(slopes.ofKind(Kind::Input), slopes.ofKind(Kind::Delay));
}

std::vector<int> LinearModel::outputs() const
{
    return joined(slopes.ofKind(Kind::Output), slopes.ofKind(Kind::Delay));
}

std::vector<std::vector<double>> LinearModel::matrix(const std::vector<int>& rows,
                                                     const std::vector<int>& columns) const
{
    const auto placesOf = [&](const std::vector<int>& chosen) {
        std::vector<int> places(slopes.quantities.size(), -1);
        for (int k = 0; k < std::ssize(chosen); ++k)
            places[chosen[k]] = k;
        return places;
    };
    if (rows.size() * columns.size() > 25'000'000)
        throw Error("a matrix of " + std::to_string(rows.size()) + "×" + std::to_string(columns.size()) +
                    " is too large to write out; 25 million entries is the limit");
    const std::vector<int> rowOf = placesOf(rows);
    const std::vector<int> columnOf = placesOf(columns);
    std::vector<std::vector<double>> result(rows.size(), std::vector<double>(columns.size()));
    for (const auto& [row, column, value] : slopes.entries) {
        if (rowOf[row] >= 0 && columnOf[column] >= 0)
            result[rowOf[row]][columnOf[column]] = value;
    }
    return result;
}

std::string LinearModel::where() const
{
    return moment == Moment::Start    ? "at the initial state"
           : moment == Moment::Steady ? "at the steady state"
                                      : "at t = " + roundedText(point.time) + " s of the run";
}

LinearModel linearise(const Diagram& diagram, const RunOptions& options, Moment moment, const PointOptions& where,
                      const Registry& registry, const Progress& progress)
{
    try {
        OperatingPoint point(diagram, options, where.inports, registry);
        LinearModel model{moment, reach(point, moment, where.time, progress)};
        std::vector<std::string> notes = point.caveats();
        if (moment != Moment::Steady && point.isMoving())
            notes.emplace_back(
                "The diagram is not at rest here. Unless it is linear, this holds for this moment only.");
        describe(model, point.slopes(), progress, notes);
        model.poles.notes.insert(model.poles.notes.end(), notes.begin(), notes.end());
        return model;
    } catch (const Error& error) {
        throw error.within({diagram.file.string()});
    }
}

} // namespace understudy
