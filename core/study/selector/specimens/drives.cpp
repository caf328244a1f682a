#include "core/study/selector/specimens/circuit.h"

// Hydraulic circuits whose pressures are mostly states.

namespace understudy::specimens {
namespace {

/// A pump's line, with or without an accumulator.
Signal pumpLine(Draft& d, Circuit& circuit, double flow)
{
    const double setting = d.uniform(1e7, 2e7);
    Signal line = d.chance(0.5) ? circuit.volume(flow * d.logUniform(0.05, 20), setting)
                                : circuit.node("Accumulator", {{"volume", flow * d.uniform(1, 8)},
                                                               {"precharge", 0.5 * setting},
                                                               {"dead_volume", flow},
                                                               {"p0", 0.9 * setting}});
    circuit.supply(line, flow, setting, d.constant(1));
    d.observe(line);
    return line;
}

/// Cylinders and motors on one pump, each on a cycle of its own.
void machine(Draft& d)
{
    Circuit circuit(d);
    const int consumers = d.size(1, 30);
    const Signal line = pumpLine(d, circuit, 4e-4 * consumers);
    for (int k = 0; k < consumers; ++k) {
        const double flow = d.uniform(2e-4, 6e-4);
        const double overlap = d.uniform(-0.1, 0.15);
        const auto [valve, motion] =
            d.chance(0.6) ? circuit.cylinderAxis(line, flow, overlap) : circuit.motorAxis(line, flow, overlap);
        d.feed(valve, "u", d.anyWave(-0.9, 0.9, 3));
        d.observe(motion);
    }
    d.runFor(60 / std::pow(consumers, 1.6));
}

/// Cylinders that follow a position, under a continuous or a sampled controller.
void servo(Draft& d)
{
    Circuit circuit(d);
    const int axes = d.size(1, 6);
    const double period = d.chance(0.7) ? d.logUniform(1e-4, 1e-2) : 0;
    const Signal line = pumpLine(d, circuit, 6e-4 * axes);
    for (int k = 0; k < axes; ++k) {
        const auto [valve, x] = circuit.cylinderAxis(line, 6e-4, d.uniform(-0.1, 0));
        const Signal error = d.sum("+-", {d.smoothWave(0.12, 0.28, 3), x});
        Fields gains{{"kp", d.uniform(5, 20)}, {"ki", d.uniform(0, 10)}, {"min", -0.95}, {"max", 0.95}};
        if (period > 0)
            gains.set("period", period);
        const Signal command = d.add(period > 0 ? "DiscretePID" : "PID", gains, {error});
        d.feed(valve, "u", d.add("SecondOrder", {{"wn", d.logUniform(100, 1000)}, {"zeta", 0.8}}, {command}));
        d.observe(x);
    }
    d.runFor((period > 0 ? std::min(20.0, 6000 * period) : 30) / std::pow(axes, 1.2));
}

/// Pressure waves in a long pipe, cut into lengths, ahead of a valve that opens and closes.
void waterHammer(Draft& d)
{
    Circuit circuit(d);
    const int lengths = d.size(2, 120);
    const double length = d.logUniform(20, 400) / lengths;
    const double diameter = d.logUniform(0.008, 0.04);
    const double area = std::numbers::pi / 4 * diameter * diameter;
    const double transit = length * lengths / 1270;
    Signal end = d.constant(1e7);
    for (int k = 0; k < lengths; ++k) {
        const Signal next = circuit.volume(area * length, 1e7);
        circuit.join(end, next, "Pipe", {{"length", length}, {"diameter", diameter}, {"inertia", true}});
        end = next;
    }
    circuit.tap(end, circuit.tank(), area * d.uniform(0.5, 3), 1e7, d.anyWave(0.05, 0.95, transit * d.uniform(5, 30)));
    d.observe(end);
    d.runFor(transit * 2400 / std::pow(lengths, 1.3));
}

/// A long line's standing waves, as a StateSpace from the flow that is drawn to the fall in pressure. Branches and
/// bends couple that share of the pairs of modes.
Fields lineModes(Draft& d, int modes, double lowest, double impedance)
{
    const int size = 2 * modes;
    const double density = d.anyDensity(size);
    Matrix a = d.scattered(size, size, density);
    Matrix b(size, {0});
    Matrix c{std::vector<double>(size)};
    for (int i = 0; i < size; ++i) {
        for (int j = 0; j < i; ++j)
            a[j][i] = -(a[i][j] *= lowest);
        const double frequency = lowest * (i - i % 2 + 1);
        a[i][i] = -0.2 * std::sqrt(lowest * frequency);
        if (i % 2 == 1) {
            a[i - 1][i] = -(a[i][i - 1] = frequency);
            b[i][0] = lowest;
            c[0][i] = impedance / std::sqrt(i);
        }
    }
    return {{"A", valueOf(a)}, {"B", valueOf(b)}, {"C", valueOf(c)}};
}

/// Consumers at the ends of long lines.
void modalLines(Draft& d)
{
    Circuit circuit(d);
    const int modes = d.size(20, 150);
    const int lines = modes < 60 ? 3 : modes < 100 ? 2 : 1;
    const double lowest = d.logUniform(10, 100);
    for (int k = 0; k < lines; ++k) {
        const Signal fall = d.add("StateSpace", lineModes(d, std::max(4, modes - k * modes / 4), lowest, 2e9));
        const Signal chamber = circuit.volume(d.logUniform(10, 100) * 1e-2 / lowest, 7e6);
        d.feed(fall, "u", circuit.throttle(d.sum("+-", {d.constant(1e7), fall}), chamber, 3e-4, 3e6));
        circuit.tap(chamber, circuit.tank(), 5e-4, 7e6, d.anyWave(0.1, 0.9, 20 / lowest));
        d.observe(chamber);
    }
    d.runFor(15000 / (lowest * modes * modes));
}

/// The pistons of a pump, each with its suction and delivery valve, charge an accumulator.
void pistonPump(Draft& d)
{
    Circuit circuit(d);
    const int pistons = d.size(1, 9);
    const double frequency = d.uniform(5, 25);
    const double flow = 3e-4 * pistons;
    const Signal suction = d.constant(5e5);
    const Signal line =
        circuit.node("Accumulator", {{"volume", d.logUniform(2e-4, 4e-3)}, {"precharge", 2e6}, {"p0", 5e6}});
    const double dead = d.logUniform(5e-5, 2e-3);
    for (int k = 0; k < pistons; ++k) {
        const Signal chamber = circuit.volume(dead, 1e6);
        const Fields stroke{
            {"amplitude", 1e-3}, {"frequency", frequency}, {"phase", 2 * std::numbers::pi * k / pistons}};
        circuit.carry(d.add("Sine", stroke), circuit.tank(), chamber);
        circuit.join(suction, chamber, "CheckValve", {{"laminar", 1e5}});
        circuit.join(chamber, line, "CheckValve", {{"drop", 1e6}, {"laminar", 1e5}});
    }
    circuit.tap(line, circuit.tank(), flow, 6e6, d.smoothWave(0.5, 0.95, 1));
    d.observe(line);
    d.runFor(100 / (frequency * std::pow(pistons, 1.5)));
}

} // namespace

std::vector<Recipe> driveRecipes()
{
    return {machine, servo, waterHammer, modalLines, pistonPump};
}

} // namespace understudy::specimens
