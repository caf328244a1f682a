#pragma once

#include "tests/support/diagrams.h"

#include <numbers>

namespace understudy::testing {

using Exact = std::function<double(double)>;

/// A diagram for t from 0 to 4, and what each of its columns is on paper.
struct BlockCase {
    std::string title;
    std::string lines;
    std::vector<Exact> exact;
    double tolerance;
};

/// `block` is the rest of a sketch()'s line, and its y the result. It may read the signals that are named here, and
/// further lines may follow it.
inline BlockCase blockCase(const std::string& title, const std::string& block, std::vector<Exact> exact,
                           double tolerance = 1e-12)
{
    const std::string inputs = R"json(t Clock
        one Constant
        step Step
        sine Sine {"frequency":"1/(2*pi)"}
        clock Pulse {"delay":0.25,"duty":0.25}
        late Step {"time":2}
        three Gain {"k":[1,-2,3]} <- t
        y Outport <- b
        b )json";
    return {title, inputs + block, std::move(exact), tolerance};
}

/// One value for each stretch of `length`, and the last from then on.
inline Exact stairs(double length, const std::vector<double>& values)
{
    return [=](double t) { return values[std::min(static_cast<std::size_t>(t / length), values.size() - 1)]; };
}

/// Straight lines through points (t, y) that cover the run.
inline Exact through(const std::vector<std::pair<double, double>>& points)
{
    return [=](double t) {
        std::size_t k = 1;
        while (k + 1 < points.size() && points[k].first <= t)
            ++k;
        const auto [t0, y0] = points[k - 1];
        return y0 + (points[k].second - y0) * (t - t0) / (points[k].first - t0);
    };
}

// A closed form in t.
#define OF_T(formula) Exact([=]([[maybe_unused]] double t) -> double { return (formula); })

inline const std::vector<BlockCase>& blockCases()
{
    using std::abs, std::sin, std::cos, std::exp, std::floor, std::sqrt, std::min, std::max, std::numbers::pi;
    constexpr double solved = 1e-6; // For what an integrator works out.
    const auto c = [](const char* title, const char* block, std::vector<Exact> exact, double tolerance = 1e-12) {
        return blockCase(title, block, std::move(exact), tolerance);
    };
    // clang-format off
    static const std::vector<BlockCase> cases{
        c("Constant", R"(Constant {"value":[2,"pi"]})", {OF_T(2), OF_T(pi)}),
        c("Clock", "Clock", {OF_T(t)}),
        c("Step", R"(Step {"time":1.5,"before":2,"after":-1})", {stairs(1.5, {2, -1})}),
        c("Ramp", R"(Ramp {"slope":3,"time":1})", {OF_T(max(0.0, 3 * t - 3))}),
        c("Sine", R"(Sine {"amplitude":2,"frequency":3,"phase":1,"offset":4})", {OF_T(4 + 2 * sin(6 * pi * t + 1))}),
        c("Pulse", R"(Pulse {"period":2,"duty":0.25,"delay":1,"low":-1})", {stairs(0.5, {-1, -1, 1, -1, -1, -1, 1, -1})}),
        c("BitStream", R"(BitStream {"rise":0.5})", {through({{0, 1}, {1, 1}, {1.5, 0}, {2, 0}, {2.5, 1}, {4, 1}})}),
        c("CodeStream", "Mux <- s.b0 s.b1\n s CodeStream {\"codes\":[1,2,3],\"width\":2}", {stairs(1, {1, 0, 1}), stairs(1, {0, 1})}),
        c("Triangle", R"(Triangle {"phase":1,"amplitude":2})", {OF_T(4 / pi * std::asin(sin(2 * pi * t + 1)))}),
        c("Sawtooth", R"(Sawtooth {"frequency":0.5,"offset":1})", {OF_T(std::fmod(t, 2))}),
        c("linear Chirp", R"(Chirp {"f0":1,"f1":3,"time":2})", {OF_T(sin(2 * pi * t + pi * t * t))}),
        c("logarithmic Chirp", R"(Chirp {"f0":1,"f1":4,"time":2,"sweep":"logarithmic"})", {OF_T(sin(2 * pi * (std::exp2(t) - 1) / std::log(2)))}),
        c("PWM", "PWM <- d\n d Function {\"expression\":\"u/2-0.25\"} <- t", {stairs(0.25, {0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1})}),
        c("FromFile", R"(FromFile {"file":"table.csv"})", {through({{0, 0}, {1, 0}, {2, 2}, {2, -1}, {3, 0}, {4, 0}}), through({{0, 5}, {2, 5}, {2, 6}, {3, 8}, {4, 8}})}),
        c("held FromFile", R"(FromFile {"file":"table.csv","columns":["B"],"between":"hold"})", {stairs(1, {5, 5, 6, 8})}),

        c("Gain", R"(Gain {"k":2} <- three)", {OF_T(2 * t), OF_T(-4 * t), OF_T(6 * t)}),
        c("Sum", R"(Sum {"signs":"-++"} <- t one sine)", {OF_T(1 - t + sin(t))}),
        c("Product", "Product {\"ops\":\"**/\"} <- t sine d\n d Sum <- t one", {OF_T(t * sin(t) / (t + 1))}),
        c("Function", R"json(Function {"inputs":["a"],"expression":"max(a,0)*t"} <- sine)json", {OF_T(max(sin(t), 0.0) * t)}),
        c("Abs", "Abs <- sine", {OF_T(abs(sin(t)))}),
        c("Sign", "Sign <- d\n d DeadZone {\"min\":0.9,\"max\":1.9} <- t", {OF_T(t < 0.9 ? -1 : t > 1.9)}),
        c("MinMax", "MinMax <- three one", {OF_T(min(t, 1.0)), OF_T(-2 * t), OF_T(min(3 * t, 1.0))}),
        c("MinMax of channels", R"(MinMax {"function":"max","inputs":1} <- three)", {OF_T(3 * t)}),
        c("Polynomial", R"(Polynomial {"coefficients":[2,0,-1,3]} <- t)", {OF_T(2 * t * t * t - t + 3)}),
        c("DotProduct", "DotProduct <- three three", {OF_T(14 * t * t)}),
        c("MatrixGain", R"(MatrixGain {"k":[[1,1,0],[0,2,3]]} <- three)", {OF_T(-t), OF_T(5 * t)}),
        c("MatrixGain of one row", R"(MatrixGain {"k":[1,2,3]} <- three)", {OF_T(6 * t)}),

        c("Compare", R"(Mux {"inputs":6} <- c1 c2 c3 c4 c5 c6
            z ZeroOrderHold <- t
            c1 Compare <- z one
            c2 Compare {"operator":">="} <- z one
            c3 Compare {"operator":"<"} <- z one
            c4 Compare {"operator":"<=","value":1} <- z
            c5 Compare {"operator":"==","value":1} <- z
            c6 Compare {"operator":"!=","value":1} <- z)",
          {stairs(1, {0, 0, 1}), stairs(1, {0, 1}), stairs(1, {1, 0}), stairs(1, {1, 1, 0}), stairs(1, {0, 1, 0}), stairs(1, {1, 0, 1})}),
        c("Logic", R"(Mux {"inputs":7} <- g1 g2 g3 g4 g5 g6 g7
            p BitStream {"bits":"0101","high":-3}
            g1 Logic <- p late
            g2 Logic {"operator":"or"} <- p late
            g3 Logic {"operator":"xor"} <- p late
            g4 Logic {"operator":"nand"} <- p late
            g5 Logic {"operator":"nor"} <- p late
            g6 Logic {"operator":"xnor"} <- p late
            g7 Logic {"operator":"not"} <- p)",
          {stairs(1, {0, 0, 0, 1}), stairs(1, {0, 1}), stairs(1, {0, 1, 1, 0}), stairs(1, {1, 1, 1, 0}), stairs(1, {1, 0}), stairs(1, {1, 0, 0, 1}), stairs(1, {1, 0, 1, 0})}),
        c("EdgeDetector", R"(EdgeDetector {"edge":"falling","width":0.5} <- clock)", {OF_T(std::fmod(t, 1) >= 0.5)}),
        c("SR FlipFlop", "Mux <- f.q f.not_q\n f FlipFlop <- clock late", {OF_T(t >= 0.25 && t < 2), OF_T(t < 0.25 || t >= 2)}),
        c("shift register", R"(Mux <- f.q g.q
            f FlipFlop {"kind":"D"} <- step clock
            g FlipFlop {"kind":"D"} <- f.q clock)", {OF_T(t >= 1.25), OF_T(t >= 2.25)}),
        c("ripple counter", R"(Mux <- f.q g.q
            f FlipFlop {"kind":"D"} <- d=f.not_q clock=clock
            g FlipFlop {"kind":"T","edge":"falling"} <- one f.q)", {OF_T((t >= 0.25 && t < 1.25) || (t >= 2.25 && t < 3.25)), OF_T(t >= 1.25 && t < 3.25)}),
        c("JK FlipFlop", "Gain <- f.q\n f FlipFlop {\"kind\":\"JK\"} <- step clock late", {OF_T((t >= 1.25 && t < 2.25) || t >= 3.25)}),
        c("Counter", R"(Counter {"initial":1,"modulus":3} <- clock)", {OF_T(std::fmod(floor(t + 1.75), 3))}),
        c("Counter that resets itself", "Counter {\"reset\":true} <- clock full\n full Compare {\"value\":2.5} <- b", {OF_T(std::fmod(floor(t + 0.75), 3))}),

        c("Saturation", R"(Saturation {"min":-0.5,"max":0.8} <- sine)", {OF_T(std::clamp(sin(t), -0.5, 0.8))}),
        c("DeadZone", R"(DeadZone {"min":1,"max":2} <- t)", {through({{0, -1}, {1, 0}, {2, 0}, {4, 2}})}),
        c("Relay", R"(Relay {"on_at":0.5,"off_at":-0.5,"on":3} <- sine)", {OF_T(t > pi / 6 && t < 7 * pi / 6 ? 3 : 0)}),
        c("Switch", R"(Switch {"threshold":0.5} <- t sine one)", {OF_T(sin(t) > 0.5 ? t : 1)}),
        c("Lookup", R"(Lookup {"x":[1,2,3],"y":[1,4,0]} <- t)", {through({{0, 1}, {1, 1}, {2, 4}, {3, 0}, {4, 0}})}),
        c("Lookup2D", R"(Lookup2D {"x":[1,2,3],"y":[0,0.5],"z":[[1,2],[4,8],[2,4]]} <- t sine)",
          {OF_T(through({{0, 1}, {1, 1}, {2, 4}, {3, 2}, {4, 2}})(t) * (1 + 2 * std::clamp(sin(t), 0.0, 0.5)))}),
        c("Quantizer", R"(Quantizer {"step":0.5} <- t)", {OF_T(floor(2 * t + 0.5) / 2)}),
        c("RateLimiter on jumps", "RateLimiter {\"rising\":2,\"falling\":-0.5} <- p\n p Pulse {\"period\":2,\"delay\":0.5}",
          {through({{0, 0}, {0.5, 0}, {1, 1}, {1.5, 1}, {2.5, 0.5}, {2.75, 1}, {3.5, 1}, {4, 0.75}})}),
        c("RateLimiter at its very limit", "RateLimiter <- t", {OF_T(t)}),
        c("RateLimiter that catches up", "RateLimiter {\"initial\":-1,\"rising\":2} <- t", {OF_T(min(2 * t - 1, t))}),
        c("RateLimiter that is outrun", "RateLimiter <- x\n x Integrator <- t", {OF_T(t < 1 ? t * t / 2 : t - 0.5)}, solved),
        c("RateLimiter in a loop", "Integrator <- r\n r RateLimiter {\"initial\":0,\"falling\":-10} <- e\n e Sum {\"signs\":\"+-\"} <- one b",
          {OF_T(t < sqrt(3) - 1 ? t * t / 2 : 1 - (sqrt(3) - 1) * exp(sqrt(3) - 1 - t))}, solved),
        c("RateLimiter while enabled", "Subsystem {\"file\":\"limited.diagram\"} <- u=one enable=clock",
          {OF_T(floor(t) / 4 + std::clamp(std::fmod(t, 1) - 0.25, 0.0, 0.25))}),
        c("Backlash", "Backlash <- sine", {OF_T(t < pi / 2 ? max(0.0, sin(t) - 0.5) : min(0.5, sin(t) + 0.5))}),
        c("Backlash on jumps", "Backlash <- s\n s Sawtooth {\"frequency\":0.5}", {through({{0, -0.5}, {1, -0.5}, {2, 0.5}, {2, -0.5}, {3, -0.5}, {4, 0.5}, {4, -0.5}, {5, -0.5}})}),
        c("Friction that breaks loose", R"(Friction {"static":2,"mass":2} <- t)", {OF_T(t < 2 ? 0 : t * (t - 2) / 4)}, solved),
        c("Friction that comes to rest", R"(Friction {"v0":-2,"coulomb":2,"viscous":1} <- one)", {OF_T(min(0.0, 3 - 5 * exp(-t)))}, solved),
        c("Friction that turns", R"(Friction {"v0":-3,"coulomb":0.5} <- one)", {through({{0, -3}, {2, 0}, {4, 1}})}, solved),

        c("Integrator", R"(Integrator {"x0":1,"max":2} <- sine)", {OF_T(t < pi ? min(2.0, 2 - cos(t)) : 1 - cos(t))}, solved),
        c("Integrator with reset", R"(Integrator {"reset":true} <- one late one)", {OF_T(t < 2 ? t : t - 1)}, solved),
        c("TransferFunction", R"(TransferFunction {"num":[1,0,4],"den":[1,3,2]} <- one)", {OF_T(2 - 5 * exp(-t) + 4 * exp(-2 * t))}, solved),
        c("StateSpace", R"(StateSpace {"A":[[0,1],[-1,0]],"B":[[0],[1]],"C":[[1,0]],"D":2,"x0":[0,1]} <- one)", {OF_T(3 - cos(t) + sin(t))}, solved),
        c("PID", R"(PID {"kp":2,"ki":3,"kd":0.5,"n":4} <- one)", {OF_T(2 + 3 * t + 2 * exp(-4 * t))}, solved),
        // From t = 0.5 the integral tends to the limit, and so is 1.5 − exp(−1.5) at t = 2.
        c("PID with limits", "PID {\"ki\":1,\"max\":1.5} <- e\n e Step {\"time\":2,\"before\":1,\"after\":-1}", {OF_T(t < 2 ? min(1 + t, 1.5) : 2.5 - exp(-1.5) - t)}, solved),
        c("Delay", R"(Delay {"time":1.5,"initial":2} <- sine)", {OF_T(t < 1.5 ? 2 : sin(t - 1.5))}, solved),
        c("VariableDelay", "VariableDelay {\"initial\":2} <- sine d\n d Polynomial {\"coefficients\":[0.5,0.5]} <- t", {OF_T(t < 1 ? 2 : sin(t / 2 - 0.5))}, solved),
        c("VariableDelay of a jump", "VariableDelay <- s d\n s Sum <- one step\n d Gain {\"k\":0.3} <- t", {OF_T(0.7 * t >= 1 ? 2 : 1)}),
        c("VariableDelay from 0", "VariableDelay <- s late\n s Sum <- sine step", {OF_T(t < 2 ? sin(t) + (t >= 1) : sin(t - 1) + 1)}, solved),
        c("Equations", R"(Equations {"inputs":["u"],"states":[{"name":"x","x0":1,"der":"-u*x"}],"outputs":[{"name":"y","value":"2*x"}]} <- t)", {OF_T(2 * exp(-t * t / 2))}, solved),
        c("Derivative", "Derivative {\"n\":5} <- s\n s Sum <- t one", {OF_T(1 - exp(-5 * t))}, solved),
        c("ZeroPole", R"(ZeroPole {"zeros":[0],"poles":[[-1,2],-1],"gain":4} <- one)", {OF_T(exp(-t) * (1 - cos(2 * t)))}, solved),
        c("ZeroPole with complex zeros", R"(ZeroPole {"zeros":[[0,2]],"poles":[-1,-2]} <- one)", {OF_T(2 - 5 * exp(-t) + 4 * exp(-2 * t))}, solved),
        c("SecondOrder", R"(SecondOrder {"wn":5,"zeta":0.6,"gain":2,"x0":1,"v0":7} <- one)", {OF_T(2 + exp(-3 * t) * (sin(4 * t) - cos(4 * t)))}, solved),
        c("low Butterworth", R"json(Butterworth {"order":3,"cutoff":"1/pi"} <- one)json", {OF_T(1 - exp(-2 * t) - 2 / sqrt(3) * exp(-t) * sin(sqrt(3) * t))}, solved),
        c("high Butterworth", R"json(Butterworth {"pass":"high","cutoff":"sqrt(0.5)/pi"} <- one)json", {OF_T(exp(-t) * (cos(t) - sin(t)))}, solved),

        c("ZeroOrderHold", R"(ZeroOrderHold {"period":0.5} <- sine)", {OF_T(sin(floor(2 * t) / 2))}),
        c("SampleHold", R"(SampleHold {"edge":"either","initial":7} <- t clock)", {OF_T(t < 0.25 ? 7 : floor(t - 0.25) + (std::fmod(t - 0.25, 1) < 0.25 ? 0.25 : 0.5))}),
        c("UnitDelay", R"(UnitDelay {"initial":5} <- t)", {stairs(1, {5, 0, 1, 2, 3})}),
        c("DiscreteIntegrator", R"(Mux {"inputs":3} <- f g h
            f DiscreteIntegrator {"x0":1,"k":2} <- t
            g DiscreteIntegrator {"method":"backward","max":4} <- t
            h DiscreteIntegrator {"method":"trapezoidal","period":2} <- t)", {stairs(1, {1, 1, 3, 7, 13}), stairs(1, {0, 1, 3, 4}), stairs(2, {0, 2, 8})}),
        c("DiscreteIntegrator in a loop", "DiscreteIntegrator {\"x0\":1} <- b", {stairs(1, {1, 2, 4, 8, 16})}),
        c("DiscreteTransferFunction", R"(DiscreteTransferFunction {"num":[1],"den":[2,-1]} <- one)", {OF_T(1 - std::exp2(-floor(t)))}),
        c("DiscreteStateSpace", R"(DiscreteStateSpace {"A":[[0,1],[1,1]],"B":[[0],[1]],"C":[[1,0]],"D":10,"x0":[1,1]} <- step)", {stairs(1, {1, 11, 12, 14, 17})}),
        c("DiscretePID", R"(DiscretePID {"kp":2,"ki":4,"kd":3,"n":2,"period":0.5} <- one)", {OF_T(4 + 2 * floor(2 * t) + 3 * std::exp2(-floor(2 * t)))}),
        c("DiscretePID with limits", "DiscretePID {\"ki\":1,\"max\":2.5} <- e\n e Step {\"time\":3,\"before\":1,\"after\":-1}", {stairs(1, {2, 2.5, 2.5, -0.5, -1.5})}),
        c("FIR", R"(FIR {"coefficients":[0,1,10]} <- t)", {stairs(1, {0, 0, 1, 12, 23})}),
        c("MovingAverage", R"(MovingAverage {"length":2} <- t)", {stairs(1, {0, 0.5, 1.5, 2.5, 3.5})}),
        c("Adc", R"(Adc {"bits":3,"min":1,"max":3,"period":0.125} <- t)", {OF_T(std::clamp(floor(4 * t - 4), 0.0, 7.0))}),
        c("parallel Adc", "Mux <- a.b0 a.b1\n a Adc {\"bits\":2,\"max\":4,\"parallel\":true,\"high\":5} <- t", {stairs(1, {0, 5, 0, 5}), stairs(2, {0, 5})}),

        c("Tank", "Gain <- k.p\n k Tank {\"signs\":\"+\",\"area\":2,\"density\":1,\"pressure\":3} <- one", {OF_T(3 + 9.80665 * t / 2)}, solved),
        c("Volume", "Gain <- v.p\n v Volume {\"volume\":2,\"bulk\":6,\"p0\":1} <- one t", {OF_T(1 + 3 * t - 1.5 * t * t)}, solved),
        c("Accumulator", "Gain {\"k\":1e-5} <- a.p\n a Accumulator {\"signs\":\"+\",\"volume\":8,\"exponent\":1,\"precharge\":0,\"dead_volume\":1e-9} <- one", {OF_T(1.01325 * t / (8 - t))}, solved),
        c("Junction", "Gain <- j.p\n j Junction <- t g\n g Gain {\"k\":4} <- j.p", {OF_T(t / 4)}, 1e-10),
        c("Orifice", "Gain <- o.q\n o Orifice {\"diameter\":2,\"discharge\":0.5,\"density\":2,\"laminar\":1e-9} <- t one", {OF_T(pi / 2 * std::copysign(sqrt(abs(t - 1)), t - 1))}),
        c("Pipe", "Gain <- p.q\n p Pipe {\"diameter\":1,\"density\":1,\"viscosity\":1} <- t one", {OF_T(pi * (t - 1) / 256)}),
        c("CheckValve", "Gain <- v.q\n v CheckValve {\"cracking\":1,\"flow\":6,\"drop\":4,\"laminar\":1e-9} <- t one", {OF_T(3 * sqrt(max(t - 2, 0.0)))}),
        c("ReliefValve", "Gain <- v.q\n v ReliefValve {\"setting\":1,\"flow\":6,\"rise\":2} <- t one", {OF_T(3 * max(t - 2, 0.0))}),
        c("DirectionalValve", "Gain <- v.qa\n v DirectionalValve {\"flow\":1,\"drop\":1,\"laminar\":1e-9} <- sine five one one z\n five Constant {\"value\":5}\n z Constant {\"value\":0}", {OF_T(sin(t) * (t < pi ? 2 : 1))}),
        c("Pump", "Gain <- p.q\n p Pump {\"displacement\":\"4*pi\",\"leakage\":0.5} <- sine one t", {OF_T(2 * sin(t) - (t - 1) / 2)}),
        c("Motor", "Gain <- m.w\n m Motor {\"displacement\":\"4*pi\",\"inertia\":2,\"viscous\":0} <- t one one", {OF_T(t * t / 2 - 1.5 * t)}, solved),
        c("Cylinder", "Gain <- k.x\n k Cylinder {\"stroke\":2,\"x0\":2,\"mass\":1,\"coulomb\":0.5,\"viscous\":0,\"bulk\":1e-9} <- one one one", {OF_T(max(2 - t * t / 4, 0.0))}, solved),

        c("Mux and Demux", "Gain <- d.y2\n d Demux <- m\n m Mux <- three one", {OF_T(3 * t), OF_T(1)}),
        c("Selector", R"(Selector {"indices":[3,1,3]} <- three)", {OF_T(3 * t), OF_T(t), OF_T(3 * t)}),
        c("MultiportSwitch", "MultiportSwitch <- k t one sine\n k Polynomial {\"coefficients\":[0.5,1]} <- t", {OF_T(t < 2 ? t : t < 4 ? 1 : sin(t))}),
        c("Goto and From", "From\n g Goto <- sine", {OF_T(sin(t))}),
        c("Subsystem", R"(Subsystem {"file":"gain.diagram","k":3} <- u=t)", {OF_T(3 * t)}),
        c("Enable", R"(Subsystem {"file":"enabled.diagram"} <- u=one enable=late)", {OF_T(max(0.0, t - 2))}, solved),
        c("Trigger", R"(Subsystem {"file":"triggered.diagram"} <- u=t trigger=clock)", {OF_T(t < 0.25 ? 0 : floor(t - 0.25) + 0.25)}),
    };
    // clang-format on
    return cases;
}

#undef OF_T

} // namespace understudy::testing
