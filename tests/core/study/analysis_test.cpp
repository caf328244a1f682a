#include "core/study/linearise.h"
#include "core/study/profile.h"
#include "tests/support/diagrams.h"

#include <QTest>

#include <numbers>

using namespace understudy;
using namespace understudy::testing;
using namespace std::complex_literals;
using std::numbers::pi;

namespace {

using Complex = std::complex<double>;

SteadyState steady(const std::string& lines, const PointOptions& where = {})
{
    return findSteadyState(sketch(lines), {}, where, standardBlocks());
}

LinearModel linear(const std::string& lines, Moment moment = Moment::Start, const PointOptions& where = {})
{
    return linearise(sketch(lines), {}, moment, where, standardBlocks());
}

/// An Equations block `p` with the input u, the states a, b, … and the output y = a.
std::string plant(const std::vector<std::pair<double, std::string>>& states, const std::string& source = "u")
{
    Value::List list;
    for (const auto& [initial, rate] : states)
        list.emplace_back(Fields{{"name", std::string(1, char('a' + list.size()))}, {"x0", initial}, {"der", rate}});
    return R"(p Equations {"inputs": ["u"], "outputs": [{"name": "y", "value": "a"}], "states": )" + toJson(list) +
           "} <- " + source + "\n";
}

std::string withPorts(const std::string& lines)
{
    return "u Inport\n" + lines + "\ny Outport <- p";
}

double offBy(Complex value, Complex exact)
{
    return value == exact ? 0 : std::abs(value - exact) / std::abs(exact);
}

/// The largest difference of the first channel from the logarithm of the exact gain, whose phase is unwrapped.
template <class LogGain>
double bodeError(const LinearModel& model, LogGain logGain)
{
    const Table& bode = model.response.bode;
    const auto at = [&](double hertz) { return Complex(logGain(2i * pi * hertz)); };
    return std::max(worstError(bode, 0, [&](double f) { return at(f).real() * 20 / std::numbers::ln10; }),
                    worstError(bode, 1, [&](double f) { return at(f).imag() * 180 / pi; }));
}

/// A proportional loop round the block `p`, whose input `e` is.
std::string loop(const std::string& inside)
{
    return withPorts(R"(e Sum {"signs": "+-"} <- u p)" + ("\n" + inside));
}

} // namespace

class AnalysisTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void settles_data()
    {
        QTest::addColumn<std::string>("lines");
        QTest::addColumn<double>("input");
        QTest::addColumn<double>("expected");
        QTest::addColumn<std::string>("stability");
        const auto row = [](const char* name, const std::string& lines, double input, double expected,
                            const std::string& stability = "stable") {
            QTest::newRow(name) << withPorts(lines) << input << expected << stability;
        };
        row("empty tank", plant({{0, "u - 0.5*sqrt(a)"}}), 2, 16);
        row("decay", plant({{1, "-a"}}), 0, 0);
        row("picocoulombs and pascals", plant({{0, "1e9*(1e-20*b - a)"}, {1e5, "1e-6*(u - b)"}}), 3e7, 3e-13);
        row("from 1 to nearly 0", plant({{1, "u - a"}}), 1e-9, 1e-9);
        row("diode", plant({{0, "1e9*((u - a)/1000 - 1e-14*(exp(a/0.025) - 1))"}}), 0.6 + 1e-11 * std::expm1(24), 0.6);
        row("conserved sum", plant({{3, "b - 2*a"}, {6, "2*a - b"}}), 0, 3, "marginal");
        row("conserved, nonlinear", plant({{0, "b*b - a"}, {6, "a - b*b"}}), 0, 4, "marginal");
        row("conserved, stiff", plant({{1, "1e5*(b - a)"}, {0, "1e5*(a - b) + c - b"}, {8, "b - c"}}), 0, 3,
            "marginal");
        row("conserved, ever slower",
            plant({{0, "3e7*c*c"}, {1, "1e4*c*a - 0.04*b"}, {0, "0.04*b - 1e4*c*a - 3e7*c*c"}}), 0, 1, "marginal");
        row("idle integrator", R"(p Integrator {"x0": 7} <- u)", 0, 7, "marginal");
        row("integrator at its limit", R"(p Integrator {"max": 250} <- u)", 1e-3, 250, "marginal");
        row("nearer of two wells", plant({{-0.01, "a - a^3"}}), 0, -1);
        row("undamped", plant({{0, "b"}, {0, "u - 4*a"}}), 2, 0.5, "marginal");
        row("runaway", plant({{0, "a - u"}}), 2, 2, "unstable");
        row("inside a limit cycle", plant({{2, "b"}, {0, "(1 - a*a)*b - a + u"}}), 0.5, 0.5, "unstable");
        const std::string error = "e Sum {\"signs\": \"+-\"} <- u p\n";
        const std::string lag = "\np TransferFunction {\"num\": [1], \"den\": [1, 1]} <- g";
        row("saturated", error + "k Gain {\"k\": 100} <- e\ng Saturation <- k" + lag, 5, 1);
        row("out of saturation", error + "k Gain {\"k\": 999} <- e\ng Saturation <- k" + lag, 0.5, 0.4995);
        row("PI", error + R"(g PID {"ki": 2, "kd": 0.1} <- e)" + lag, 3, 3);
        row("rate limiter", error + "h PID {\"ki\": 1} <- e\ng RateLimiter {\"initial\": 0} <- h" + lag, 30, 30);
        row("PWM", R"(g PWM {"high": 12, "period": 0.01} <- u)" + lag, 0.25, 3);
        row("sliding", R"(p Friction {"coulomb": 1, "viscous": 2} <- u)", 5, 2);
        row("stuck", R"(p Friction {"coulomb": 1, "viscous": 2, "v0": 3} <- u)", 0.5, 0, "marginal");
        row("sampled PI", error + R"(g DiscretePID {"ki": 1, "period": 0.1} <- e)" + lag, 3, 3);
        row("sampled sum", error + R"(g DiscreteIntegrator {"period": 0.1} <- e)" + lag, 3, 3);
        row("relay", R"(g Relay {"on": 4} <- u)" + lag, 1, 4);
        row("delay beyond the stop", R"(g Delay {"time": 50} <- u)" + lag, 2, 2);
        // An integrator behind a delay is stable up to a delay of π/2, and behind a hold up to a period of 2.
        row("short delay", error + "g Delay {\"time\": 1.55} <- e\np Integrator <- g", 2, 2);
        row("long delay", error + "g Delay {\"time\": 1.59} <- e\np Integrator <- g", 2, 2, "unstable");
        row("fast hold", error + "g ZeroOrderHold {\"period\": 1.9} <- e\np Integrator <- g", 2, 2);
        row("slow hold", error + "g ZeroOrderHold {\"period\": 2.1} <- e\np Integrator <- g", 2, 2, "unstable");
        row("sampled integrator",
            error + R"(g DiscreteTransferFunction {"num": [0.01], "den": [1, -1], "period": 0.1} <- e)" + lag, 3, 3);
        row("two rates", error + "h UnitDelay {\"period\": 0.1} <- e\ng ZeroOrderHold {\"period\": 0.3} <- h" + lag, 2,
            1, "unknown");
        row("algebraic loop", R"(g Function {"inputs": ["u", "z"], "expression": "u - z^3"} <- u g)" + lag, 10, 2);
    }

    void settles()
    {
        QFETCH(std::string, lines);
        QFETCH(double, input);
        QFETCH(double, expected);
        QFETCH(std::string, stability);
        const SteadyState found = steady(lines, {.inports = {{"u", input}}});
        QCOMPARE_LT(offBy(found.outputs.at(0).value, expected), 1e-8);
        QCOMPARE(nameOf(found.poles.stability).c_str(), stability.c_str());
    }

    void holdsSourcesAtTheChosenTime()
    {
        const std::string lines = "r Ramp\ns Step {\"time\": 4}\nu Sum <- r s\n" + plant({{0, "u - 2*a"}});
        QCOMPARE(steady(lines).states.at(0).name, "p.a");
        QCOMPARE(steady(lines).states.at(0).value, 5.5);
        QCOMPARE(steady(lines, {.time = 4}).states.at(0).value, 2.5);
        QCOMPARE(steady(lines, {.time = 3}).states.at(0).value, 1.5);
    }

    void saysWhenThereIsNone_data()
    {
        QTest::addColumn<std::string>("lines");
        QTest::newRow("drift") << plant({{1, "1e-12"}});
        QTest::newRow("joint drift") << plant({{0, "1 + b - a"}, {0, "a - b"}});
        QTest::newRow("runs dry") << plant({{1, "-1 - sqrt(a)"}});
        QTest::newRow("no root") << plant({{0, "1 + a*a"}});
        QTest::newRow("ever slower") << plant({{0, "exp(-a)"}});
        QTest::newRow("thermostat") << "r Relay {\"on_at\": 0.6, \"off_at\": 0.4} <- p\n" +
                                           plant({{0, "1 - u - a"}}, "r");
    }

    void saysWhenThereIsNone()
    {
        QFETCH(std::string, lines);
        const std::string message = messageOf([&] { steady(withPorts(lines)); });
        QVERIFY2(message.starts_with("p: found no steady state"), message.c_str());
    }

    void refusesByName()
    {
        const auto says = [](const auto& work, const char* part) {
            return QString(messageOf(work).c_str()).contains(part);
        };
        QVERIFY(says([] { linear(withPorts("p Inverter <- u")); }, "p: it advances itself"));
        QVERIFY(says([] { linear(withPorts("a UnitDelay <- u\np ZeroOrderHold {\"period\": 2} <- a")); },
                     "a ticks every 1 s and p every 2 s"));
        QVERIFY(says([] { linear(withPorts(plant({{0, "u - sqrt(a)"}}))); }, "p: its slope by p.a is not finite"));
        QVERIFY(says([] { steady(withPorts("p Gain <- u"), {.inports = {{"v", 1}}}); }, "no Inport \"v\""));
        QVERIFY(says([] { steady(withPorts("p Gain <- u"), {.time = 11}); }, "outside the run"));
    }

    void givesExactMatricesAtEachMoment()
    {
        const std::string pendulum = withPorts(plant({{1, "b"}, {0, "u*cos(a) - 9*sin(a) - 0.6*b"}}));
        const auto check = [&](Moment moment, double input, double angle) {
            const LinearModel model = linear(pendulum, moment, {.inports = {{"u", input}}});
            const auto a = model.matrix(model.states(), model.states());
            QCOMPARE(a[0], (std::vector{0.0, 1.0}));
            QCOMPARE(a[1][0], -input * std::sin(angle) - 9 * std::cos(angle));
            QCOMPARE(a[1][1], -0.6);
            QCOMPARE(model.matrix(model.states(), model.inputs())[1][0], std::cos(angle));
            QCOMPARE(model.matrix(model.outputs(), model.states())[0], (std::vector{1.0, 0.0}));
            QCOMPARE(model.matrix(model.outputs(), model.inputs())[0][0], 0.0);
        };
        check(Moment::Start, 2, 1);
        check(Moment::Steady, 9, pi / 4);
        const LinearModel atRest = linear(pendulum, Moment::Steady);
        QCOMPARE(atRest.poles.all.at(0).hertz(), 3 / (2 * pi));
        QCOMPARE(atRest.poles.all.at(0).damping(), 0.1);
        QCOMPARE(atRest.response.dcGains.at(0), 1.0 / 9);

        // a = 1/(1 + t), so the pole −2a is at −1/2 when t = 3.
        const LinearModel later = linear(withPorts(plant({{1, "u - a*a"}})), Moment::InRun, {.time = 3});
        QCOMPARE_LT(offBy(later.poles.all.at(0).s, -0.5), 1e-5);
    }

    void takesARateLimiterWhereItHasGotTo()
    {
        const LinearModel model =
            linear(withPorts("r RateLimiter {\"initial\": 0} <- u\np Function {\"expression\": \"u*u\"} <- r"),
                   Moment::InRun, {.time = 3, .inports = {{"u", 100}}});
        QCOMPARE(model.response.dcGains.at(0), 6.0);
        QCOMPARE(model.poles.notes.at(0), "Taken to follow the input at once: r.");
    }

    void passesThroughAlgebraicLoops()
    {
        const LinearModel model =
            linear(withPorts(R"(p Function {"inputs": ["u", "z"], "expression": "u - z^3"} <- u p)"), Moment::Start,
                   {.inports = {{"u", 10}}});
        QCOMPARE(model.matrix(model.outputs(), model.inputs())[0][0], 1.0 / 13);
    }

    void drawsBodePlots()
    {
        const auto filter = [](const std::string& num, const std::string& den, const std::string& source = "u") {
            return "p TransferFunction {\"num\": [" + num + "], \"den\": [" + den + "]} <- " + source;
        };
        const LinearModel delayed = linear(withPorts("d Delay {\"time\": 2} <- u\n" + filter("3", "1, 1, 0", "d")));
        QCOMPARE_LT(bodeError(delayed, [](Complex s) { return std::log(3.0 / s) - std::log(s + 1.0) - 2.0 * s; }),
                    1e-8);
        QCOMPARE(delayed.response.dcGains[0], INFINITY);
        QCOMPARE(delayed.poles.all.size(), 2);

        const LinearModel sharp = linear(withPorts(filter("1e12", "1, 20, 1e12")));
        QCOMPARE_LT(bodeError(sharp, [](Complex s) { return std::log(1e12 / (s * s + 20.0 * s + 1e12)); }), 1e-6);
        QCOMPARE_LT(std::abs(std::ranges::max(sharp.response.bode.columns[0].values) - 20 * std::log10(5e4)), 1e-3);
        const LinearModel undamped = linear(withPorts(filter("1", "1, 0, 1")));
        QCOMPARE(undamped.response.bode.columns[1].values.back(), -180.0);

        // The only corner is a zero.
        const LinearModel control = linear(withPorts(R"(p PID {"kp": 1, "ki": 1e6} <- u)"));
        QVERIFY(control.response.bode.time.front() < 2e4 && control.response.bode.time.back() > 1e6);
        QCOMPARE_LT(bodeError(control, [](Complex s) { return std::log(1.0 + 1e6 / s); }), 1e-8);
    }

    void findsThePolesOfALoopWithADelay()
    {
        // s + exp(−sπ/2) is 0 at s = i.
        const LinearModel model = linear(loop("d Delay {\"time\": \"pi/2\"} <- e\np Integrator <- d"));
        QCOMPARE_LT(offBy(model.poles.all.at(0).s, 1i), 1e-10);
        for (const Pole& pole : model.poles.all)
            QCOMPARE_LT(offBy(-std::exp(-pole.s * pi / 2.0), pole.s), 1e-4);
    }

    void goesFromTickToTick()
    {
        // Behind a hold, 1/(s + 1) is (1 − a)/(z − a), and the unit delay adds 1/z.
        const LinearModel model =
            linear(loop("h UnitDelay {\"period\": 0.1} <- e\np TransferFunction {\"num\": [1], \"den\": [1, 1]} <- h"));
        const double a = std::exp(-0.1);
        QCOMPARE(model.period, 0.1);
        QCOMPARE(model.states().size(), 2);
        QCOMPARE(model.response.dcGains[0], 0.5);
        QCOMPARE(model.response.bode.time.back(), 5.0);
        const double root = std::sqrt(a * a / 4 - (1 - a));
        QCOMPARE_LT(offBy(model.poles.all.at(0).s, 10 * std::log(a / 2 + root)), 1e-12);
        const auto exact = [&](Complex s) {
            const Complex back = std::exp(-0.1 * s);
            return std::log(1 - a) - 0.2 * s - std::log(1.0 - (a / 2 + root) * back) -
                   std::log(1.0 - (a / 2 - root) * back);
        };
        QCOMPARE_LT(bodeError(model, exact), 1e-8);
    }

    void takesADenseMatrix()
    {
        // A = −2·I + (a matrix of ones)/n. With B = C = e₁, G = (1 − 1/n)/(s + 2) + (1/n)/(s + 1).
        constexpr int n = 100;
        Value::List a;
        for (int i = 0; i < n; ++i) {
            Value::List row(n, 1.0 / n);
            row[i] = 1.0 / n - 2;
            a.emplace_back(row);
        }
        Value::List b(n, Value::List{0});
        b[0] = Value::List{1};
        Value::List c(n, 0);
        c[0] = 1;
        const Fields params{{"A", a}, {"B", b}, {"C", Value::List(1, c)}, {"D", 0.5}};
        const LinearModel model = linear(withPorts("p StateSpace " + toJson(params) + " <- u"));
        const auto exact = [](Complex s) { return std::log(0.5 + (1 - 1.0 / n) / (s + 2.0) + 1.0 / n / (s + 1.0)); };
        QCOMPARE_LT(bodeError(model, exact), 1e-9);
    }

    void takesAThousandStates()
    {
        constexpr int cells = 1000;
        const auto cell = [](int k) { return k == 0 ? "u" : k > cells ? "cold" : "x" + std::to_string(k); };
        std::string lines = "u Inport\ncold Constant {\"value\": 0}\ny Outport <- x1\n";
        for (int k = 1; k <= cells; ++k) {
            lines += "f" + cell(k) + R"( Sum {"signs": "+--+"} <- )" + cell(k - 1) + " " + cell(k) + " " + cell(k) +
                     " " + cell(k + 1) + "\n" + cell(k) + " Integrator <- f" + cell(k) + "\n";
        }
        const LinearModel model = linear(lines, Moment::Steady, {.inports = {{"u", cells + 1}}});
        QCOMPARE_LT(offBy(model.point.outputs[0].value, cells), 1e-9);
        QCOMPARE(model.poles.all.size(), cells);
        for (int k = 1; k <= cells; ++k)
            QCOMPARE_LT(offBy(model.poles.all[k - 1].s, -4 * std::pow(std::sin(k * pi / (2 * cells + 2)), 2)), 1e-8);
        QCOMPARE_LT(offBy(model.response.dcGains[0], cells / (cells + 1.0)), 1e-9);
    }

    void sharesTheTimeByWhatReallyRuns()
    {
        // Both are equally dear, but one is read at every stage of every step, and the other only for two rows.
        const auto dear = [](const std::string& name, const std::string& source) {
            return name + R"j( Function {"expression": "sin(exp(cos(tanh(u))))"} <- )j" + source + "\n";
        };
        Diagram diagram = sketch("s Sine\nplant Subsystem <- u=s\n" + dear("shown", "plant") + "y Outport <- shown");
        const Diagram inner = sketch("u Inport\n" + dear("hot", "u") + "x Integrator <- hot\ny Outport <- x");
        diagram.find("plant")->params.set("diagram", std::make_shared<const Diagram>(inner));
        const Profile profile = profileDiagram(diagram, {.samples = 2}, standardBlocks());
        QCOMPARE(profile.blocks.at(0).block, "plant");
        QCOMPARE(profile.blocks[0].parts.at(0).block, "plant/hot");
        QCOMPARE(profile.blocks[0].share, profile.blocks[0].parts[0].share + profile.blocks[0].parts[1].share);
        QCOMPARE_LT(std::ranges::find(profile.blocks, "shown", &TimeShare::block)->share, 0.01);
        double sum = 0;
        for (const TimeShare& block : profile.blocks)
            sum += block.share;
        QCOMPARE(sum, 1.0);
        QCOMPARE(profile.steps, run(diagram, 2).steps);
        QCOMPARE(profileDiagram(diagram, {.samples = 100'000}, standardBlocks()).blocks.at(0).block, "shown");
    }
};

QTEST_GUILESS_MAIN(AnalysisTest)
#include "analysis_test.moc"
