#include "core/study/selector/specimens/draft.h"

namespace understudy::specimens {
namespace {

/// A plate, or a fin one cell wide, that is heated at a corner and radiates.
void plate(Draft& d)
{
    const int count = d.size(5, 500);
    const int width = d.chance(0.4) ? 1 : static_cast<int>(std::sqrt(count) * d.uniform(0.5, 1));
    const double conduction = d.logUniform(1, 3000);
    States states;
    for (int i = 0; i < count; ++i) {
        const std::string own = numbered("T", i);
        std::string flow = i == 0 ? "u-" + own : "0";
        for (const int j : {i % width > 0 ? i - 1 : -1, (i + 1) % width > 0 ? i + 1 : -1, i - width, i + width}) {
            if (j >= 0 && j < count)
                flow += formula({"+(", numbered("T", j), "-", own, ")"});
        }
        states.add(own, 300, formula({conduction, "*(", flow, ")-1e-9*(", own, "^4-300^4)"}));
    }
    d.observe(d.add("Equations", states.params(numbered("T", count / 2), true), {d.anyWave(300, 700, 10)}));
    d.runFor(15000 / std::pow(count, 0.95));
}

/// Rooms in a row, each with a heater that is switched by its own thermostat.
void building(Draft& d)
{
    const int count = d.size(1, 25);
    const double sensorLag = d.logUniform(0.05, 100);
    const Signal outside = d.smoothWave(-5, 8, 86400);
    Signal neighbour = outside;
    for (int i = 0; i < count; ++i) {
        const Signal room = d.add("Integrator", {{"x0", d.uniform(18, 22)}});
        const Signal sensor =
            d.add("TransferFunction", {{"num", valueOf(std::vector{1.0})}, {"den", Value::List{sensorLag, 1}}},
                  {d.sum("+-", {d.constant(20), room})});
        const double band = d.uniform(0.2, 1);
        const Signal heater = d.add("Relay", {{"on_at", band}, {"off_at", -band}, {"on", d.uniform(60, 90)}}, {sensor});
        const Signal balance = d.sum("+++--", {heater, outside, neighbour, room, room});
        d.feed(room, "u", d.gain(1 / d.uniform(5e3, 2e4), balance));
        neighbour = room;
    }
    d.observe(neighbour);
    d.runFor(4e5 / std::pow(count, 1.5));
}

/// Surfaces that see a share of one another, and exchange radiation through a matrix of view factors.
void enclosure(Draft& d)
{
    const int count = d.size(60, 300);
    Matrix views = d.coupling(count, d.anyDensity(count), 0.8);
    std::vector<double> heating(count);
    const double lightest = d.logUniform(0.1, 1);
    for (int i = 0; i < count; ++i) {

        const double capacity = d.logUniform(lightest, 1);
        for (double& view : views[i])
            view = std::abs(view) / capacity;
        views[i][i] -= 1 / capacity;
        heating[i] = d.uniform(0.1, 0.5) / capacity;
    }
    const Signal temperatures = d.add("Integrator", {{"x0", valueOf(std::vector<double>(count, 1))}});
    const Signal emitted = d.add("Function", {{"expression", "u^4"}}, {temperatures});
    const Signal absorbed = d.add("MatrixGain", {{"k", valueOf(views)}}, {emitted});
    const Signal heat = d.add("Gain", {{"k", valueOf(heating)}}, {d.anyWave(0.2, 1, 3)});
    d.feed(temperatures, "u", d.sum("++", {absorbed, heat}));
    d.observe(d.add("Selector", {}, {temperatures}));
    d.runFor(32000 / std::pow(count, 1.3));
}

/// Foils too thin to store heat, between a furnace and a load: their temperatures are a dense nonlinear loop.
void shields(Draft& d)
{
    const int count = d.size(8, 60);
    Matrix views = d.coupling(count, d.uniform(0.3, 1), d.uniform(0.2, 0.8));
    std::vector<double> exposure(count);
    for (int i = 0; i < count; ++i) {
        for (double& view : views[i])
            view = std::abs(view);
        exposure[i] = d.uniform(0.2, 1);
    }
    const Signal load = d.add("Integrator", {{"x0", 0.5}});
    const Signal absorbed = d.add("MatrixGain", {{"k", valueOf(views)}});
    const Signal heat = d.add("Gain", {{"k", valueOf(exposure)}}, {d.sum("++", {d.smoothWave(0.5, 2, 3), load})});
    const Signal temperatures =
        d.add("Function", {{"expression", "(u^2+0.01)^0.125"}}, {d.sum("++", {absorbed, heat})});
    d.feed(absorbed, "u", d.add("Function", {{"expression", "u^4-0.2*u"}}, {temperatures}));
    d.feed(load, "u", d.sum("+-", {d.add("Selector", {}, {temperatures}), load}));
    d.observe(load);
    d.runFor(6000 / std::pow(count, 1.6));
}

/// Two streams that pass each other in opposite directions, either side of a thin wall.
void heatExchanger(Draft& d)
{
    const int cells = d.size(2, 150);
    const double flushing = cells * d.uniform(0.2, 1);
    const double wall = d.logUniform(1, 1e4);
    States states;
    for (int i = 0; i < cells; ++i) {
        const std::string hot = numbered("h", i);
        const std::string cold = numbered("c", i);
        const std::string metal = numbered("m", i);
        states.add(hot, 20,
                   formula({flushing, "*(", i == 0 ? "u" : numbered("h", i - 1), "-", hot, ")+", metal, "-", hot}));
        states.add(cold, 20,
                   formula({flushing, "*(", i + 1 == cells ? "20" : numbered("c", i + 1), "-", cold, ")+(1+", cold,
                            "/100)*(", metal, "-", cold, ")"}));
        states.add(metal, 20, formula({wall, "*(", hot, "+", cold, "-2*", metal, ")"}));
    }
    d.observe(d.add("Equations", states.params("c0", true), {d.anyWave(50, 90, 10)}));
    d.runFor(3500.0 / cells);
}

} // namespace

std::vector<Recipe> thermalRecipes()
{
    return {plate, building, enclosure, shields, heatExchanger};
}

} // namespace understudy::specimens
