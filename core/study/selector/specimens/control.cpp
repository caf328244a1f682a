#include "core/study/selector/specimens/draft.h"

namespace understudy::specimens {
namespace {

/// Lags in a row, the first of one second and the others down to `shortest`.
Signal lags(Draft& d, Signal u, int count, double shortest)
{
    for (int k = 0; k < count; ++k) {
        const double time = k == 0 ? 1 : d.logUniform(shortest, 0.3);
        u = d.add("TransferFunction", {{"num", valueOf(std::vector{1.0})}, {"den", Value::List{time, 1}}}, {u});
    }
    return u;
}

/// Feeds `controller` with how far `measured` is from a setpoint that moves.
void closeLoop(Draft& d, const Signal& controller, const Signal& measured, double period)
{
    d.feed(controller, "u", d.sum("+-", {d.anyWave(-1, 1, period), measured}));
    d.observe(measured);
}

/// A controller that ticks far faster than its plant moves.
void sampledLoop(Draft& d)
{
    const double period = d.logUniform(1e-5, 1e-2);
    const int order = d.size(1, 12);
    const Signal controller = d.add("DiscretePID", {{"kp", 0.8}, {"ki", 0.4}, {"period", period}});
    closeLoop(d, controller, lags(d, controller, order, d.logUniform(1e-3, 0.1)), 2000 * period);
    d.runFor(40000 * period);
}

/// A relay, or a modulator, that switches all the time.
void switchedLoop(Draft& d)
{
    const int order = d.size(1, 6);
    const double period = d.logUniform(1e-3, 0.05);
    const bool isRelay = d.chance(0.5);
    const Signal controller = isRelay ? d.add("Relay", {{"on_at", period}, {"off_at", -period}, {"on", 2}, {"off", -2}})
                                      : d.add("Function", {{"expression", "0.5+0.4*tanh(u)"}});
    const Signal drive =
        isRelay ? controller : d.add("PWM", {{"period", period}, {"low", -2}, {"high", 2}}, {controller});
    closeLoop(d, controller, lags(d, drive, order, d.logUniform(1e-4, 0.1)), 10);
    d.runFor(isRelay ? 500 : 10000 * period);
}

/// Vehicles in a column, each of which reacts late to the speed of the one ahead.
void platoon(Draft& d)
{
    const int count = d.size(1, 20);
    const double engine = d.logUniform(1e-3, 0.2);
    Signal ahead = d.anyWave(0, 5, 30);
    for (int k = 0; k < count; ++k) {
        const Signal speed =
            d.add("TransferFunction", {{"num", valueOf(std::vector{0.5})}, {"den", Value::List{engine, 1, 0}}});
        const Signal seen = d.add("Delay", {{"time", d.uniform(0.3, 0.7)}}, {d.sum("+-", {ahead, speed})});
        d.feed(speed, "u", d.add("Function", {{"expression", "3*tanh(u/3)"}}, {seen}));
        ahead = speed;
    }
    d.observe(ahead);
    d.runFor(600 / std::pow(count, 1.4));
}

/// Channels with direct feedthrough, whose cross-coupling makes an algebraic loop through the function `shape`.
void coupledChannels(Draft& d, int count, double strength, const std::string& shape)
{
    const Signal states = d.add("Integrator", {{"x0", valueOf(d.scattered(1, count, 1)[0])}});
    const Signal crossed = d.add("MatrixGain", {{"k", valueOf(d.coupling(count, d.anyDensity(count), strength))}});
    const Signal demands = d.add("Gain", {{"k", valueOf(d.scattered(1, count, 1)[0])}}, {d.smoothWave(-5, 5, 5)});
    const Signal command = d.add("Function", {{"expression", shape}}, {d.sum("+-+", {demands, states, crossed})});
    d.feed(crossed, "u", command);
    d.feed(states, "u", command);
    d.observe(d.add("Selector", {}, {states}));
    d.runFor(8000 / std::pow(count, 1.6));
}

/// With a gain that is scheduled in time, the loop is linear and its matrix keeps changing.
void decoupler(Draft& d)
{
    coupledChannels(d, d.size(8, 120), d.logUniform(0.001, 0.9), "(0.8+0.2*sin(t))*u");
}

void saturatingChannels(Draft& d)
{
    coupledChannels(d, d.size(10, 60), d.uniform(0.2, 0.95), "tanh(u)");
}

/// A large linear plant, with a sampled filter of many states in its feedback path.
void largePlant(Draft& d)
{
    const int size = d.size(60, 300);
    const double density = d.anyDensity(size);
    const Signal controller = d.add("Saturation");
    const Signal plant = d.add("StateSpace", d.stableSystem(size, density, d.logUniform(10, 300)), {controller});
    const int taps = std::max(8, size / 2);
    Matrix a = d.scattered(taps, taps, d.anyDensity(taps));
    for (std::vector<double>& row : a) {
        for (double& entry : row)
            entry *= 0.3;
    }
    const Fields filter{{"A", valueOf(a)},
                        {"B", valueOf(d.scattered(taps, 1, 1))},
                        {"C", valueOf(d.scattered(1, taps, 1))},
                        {"period", 0.1}};
    closeLoop(d, controller, d.add("DiscreteStateSpace", filter, {d.gain(0.3, plant)}), 4);
    d.runFor(1500 / std::pow(size, 1.3));
}

/// A phase-locked loop, whose detector leaves a ripple at twice the carrier.
void phaseLock(Draft& d)
{
    const double carrier = d.logUniform(20, 200);
    const double filter = d.logUniform(5, 1e4);
    States states;
    states.add("phase", 0, formula({carrier, "+4*error+trim"}));
    states.add("trim", 0, "3*error");
    states.add("error", 0, formula({filter, "*(sin(", carrier, "*t+u)*cos(phase)-error)"}));
    d.observe(d.add("Equations", states.params("trim", true), {d.smoothWave(-1, 1, 5)}));
    d.runFor(3000 / carrier);
}

} // namespace

std::vector<Recipe> controlRecipes()
{
    return {sampledLoop, switchedLoop, platoon, decoupler, saturatingChannels, largePlant, phaseLock};
}

} // namespace understudy::specimens
