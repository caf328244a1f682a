#include "core/study/selector/specimens/circuit.h"

// Hydraulic circuits whose junctions form algebraic loops.

namespace understudy::specimens {
namespace {

/// How a network's consumers behave.
struct Demand {
    explicit Demand(Draft& d) : swing(d.logUniform(0.02, 0.45)), jumps(d.chance(0.35)), lag(d.logUniform(2e-3, 1)) {}

    Signal opening(Draft& d) const
    {
        return jumps ? d.anyWave(0.5 - swing, 0.5 + swing, 2) : d.smoothWave(0.5 - swing, 0.5 + swing, 2);
    }

    double swing;
    bool jumps;
    double lag; ///< The time in which a consumer's pressure follows, in seconds.
};

/// Takes about `flow` from a node at about `pressure`, through a vessel or a motor.
void addConsumer(Draft& d, Circuit& circuit, const Demand& demand, const Signal& from, double flow, double pressure)
{
    const Signal vessel = circuit.volume(1.4e9 * demand.lag * flow / pressure * d.uniform(1, 4), 0.5 * pressure);
    circuit.throttle(from, vessel, flow, 0.4 * pressure);
    circuit.tap(vessel, circuit.tank(), 2 * flow, 0.6 * pressure, demand.opening(d));
    if (d.chance(0.2)) {
        const Signal motor =
            circuit.join(vessel, circuit.tank(), "Motor", {{"displacement", flow / 50}, {"viscous", 0.1}});
        d.feed(motor, "load", d.constant(0));
    }
    d.observe(vessel);
}

std::vector<Signal> junctions(Circuit& circuit, int count)
{
    std::vector<Signal> nodes(count);
    for (Signal& node : nodes)
        node = circuit.node("Junction");
    return nodes;
}

/// A pump feeds a row of junctions, with a consumer at each.
void manifold(Draft& d)
{
    Circuit circuit(d);
    const Demand demand(d);
    const int count = d.size(1, 32);
    const std::vector<Signal> nodes = junctions(circuit, count);
    circuit.supply(nodes[0], 2e-4 * count, 1.2e7, d.smoothWave(0.8, 1.2, 3));
    for (int k = 0; k < count; ++k) {
        if (k > 0)
            circuit.throttle(nodes[k - 1], nodes[k], 2e-4 * (count - k), 2e6 / count);
        addConsumer(d, circuit, demand, nodes[k], 2e-4 * d.uniform(0.5, 1.5), 1e7);
    }
    d.runFor(240 / std::pow(count, 1.3));
}

/// Pipes branch out from a water tower, and a few close rings.
void pipeNetwork(Draft& d)
{
    Circuit circuit(d);
    const Demand demand(d);
    const int count = d.size(2, 60);
    const std::vector<Signal> nodes = junctions(circuit, count);
    const auto pipe = [&](const Signal& from, const Signal& to, double diameter) {
        circuit.join(from, to, "Pipe", {{"length", d.uniform(5, 40)}, {"diameter", diameter}});
    };
    const Signal tower = circuit.node("Tank", {{"level", 30}, {"area", 2e-4 * count}});
    circuit.carry(d.smoothWave(1e-4 * count, 2e-4 * count, 5), circuit.tank(), tower);
    pipe(tower, nodes[0], 0.025 * std::pow(count, 0.3));
    for (int k = 0; k < count; ++k) {
        const double diameter = 0.02 * std::pow(count / (k + 1.0), 0.3);
        if (k > 0)
            pipe(nodes[k / 3 + d.pick(k - k / 3)], nodes[k], diameter);
        if (k > 2 && d.chance(0.2))
            pipe(nodes[d.pick(k)], nodes[k], diameter);
        circuit.tap(nodes[k], circuit.tank(), 3e-4, 2e5, demand.opening(d));
    }
    d.observe(tower);
    d.runFor(500 / std::pow(count, 1.2));
}

/// Feeds the first of the nodes from a steady pressure, and has some of them supply consumers.
void feedAndDraw(Draft& d, Circuit& circuit, const std::vector<Signal>& nodes)
{
    const Demand demand(d);
    const int count = static_cast<int>(nodes.size());
    const int consumers = 1 + d.pick(std::min(count, 8));
    circuit.throttle(d.smoothWave(1e7 * (1 - demand.swing), 1e7, 3), nodes[0], 1e-3, 1e6);
    for (int k = 0; k < consumers; ++k)
        addConsumer(d, circuit, demand, nodes[count - 1 - k * count / consumers], 6e-4 / consumers, 6e6);
}

/// A grid of restrictions, as in a cooling plate or a filter.
void mesh(Draft& d)
{
    Circuit circuit(d);
    const int count = d.size(4, 64);
    const int width = static_cast<int>(std::sqrt(count));
    const std::vector<Signal> nodes = junctions(circuit, count);
    for (int k = 0; k < count; ++k) {
        if (k % width > 0)
            circuit.throttle(nodes[k - 1], nodes[k], d.uniform(2e-4, 8e-4), 1e6);
        if (k >= width)
            circuit.throttle(nodes[k - width], nodes[k], d.uniform(2e-4, 8e-4), 1e6);
    }
    feedAndDraw(d, circuit, nodes);
    d.runFor(600 / std::pow(count, 1.3));
}

/// A valve block in which many galleries are drilled through to one another.
void valveBlock(Draft& d)
{
    Circuit circuit(d);
    const int count = d.size(5, 56);
    const double density = std::min(d.uniform(0.2, 1.2), 20.0 / count);
    const std::vector<Signal> nodes = junctions(circuit, count);
    for (int i = 1; i < count; ++i) {
        for (int j = 0; j < i; ++j) {
            if (j == i - 1 || d.chance(density))
                circuit.throttle(nodes[j], nodes[i], d.logUniform(3e-4, 3e-3) / (1 + density * count), 1e6);
        }
    }
    feedAndDraw(d, circuit, nodes);
    d.runFor(600 / (std::pow(count, 1.2) * (1 + density * count / 4)));
}

/// The pockets of a hydrostatic bearing, joined by laminar gaps: a linear loop. Where the gap to the outside is
/// wide, the diagonal dominates. If that gap varies, so does the matrix.
void bearing(Draft& d)
{
    Circuit circuit(d);
    const int count = d.size(6, 120);
    const double neighbours = std::min(d.logUniform(2, 24), 700.0 / count);
    const double escape = d.logUniform(0.01, 100);
    const bool varies = d.chance(0.7);
    const std::vector<Signal> nodes = junctions(circuit, count);
    const auto gap = [&](const Signal& from, const Signal& to, const Signal& conductance) {
        const Signal drop = d.sum("+-", {from, to});
        circuit.carry(d.add("Product", {}, {conductance, drop}), from, to);
    };
    constexpr double typical = 1e-11;
    const Signal line = circuit.volume(1e-3 * count * d.logUniform(0.01, 3), 1e6);
    circuit.supply(line, 2e-5 * count, 8e6, d.anyWave(0.5, 1, 2));
    const Signal film = varies ? d.smoothWave(0.8 * typical, 1.2 * typical, 1) : d.constant(typical);
    const Signal inlet = d.constant(typical);
    for (int i = 0; i < count; ++i) {
        gap(line, nodes[i], inlet);
        gap(nodes[i], circuit.tank(), d.gain(d.uniform(0.5, 2), film));
        for (int j = 0; j < i; ++j) {
            if (j == i - 1 || d.chance((neighbours - 2) / count))
                gap(nodes[j], nodes[i], d.constant(typical * d.uniform(1, 3) / (escape * neighbours)));
        }
    }
    d.observe(nodes.back());
    d.runFor(2000 / (std::pow(count, 1.3) * std::sqrt(neighbours)));
}

} // namespace

std::vector<Recipe> networkRecipes()
{
    return {manifold, pipeNetwork, mesh, valveBlock, bearing};
}

} // namespace understudy::specimens
