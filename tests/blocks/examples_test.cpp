#include "tests/support/diagrams.h"

#include <QTest>

#include <valarray>

using namespace understudy;
using namespace understudy::testing;

namespace {

using State = std::valarray<double>;

Table runExample(const std::string& name)
{
    const std::filesystem::path source = qEnvironmentVariable("UNDERSTUDY_SOURCE").toStdString();
    return run(readDiagram(source / "resources/examples" / (name + ".diagram"))).table;
}

/// The first state at rising times, by the classical Runge–Kutta method. `rate` is given the middle of the step as its
/// time, so that a source which jumps between two steps is exact. `correct` is applied after each step.
auto rungeKutta(
    State x, double h, const std::function<State(double, const State&)>& rate,
    const std::function<void(State&)>& correct = [](State&) {})
{
    return [=, steps = 0.0](double until) mutable {
        for (; (steps + 0.5) * h < until; ++steps) {
            const double t = (steps + 0.5) * h;
            const State k1 = rate(t, x);
            const State k2 = rate(t, x + h / 2 * k1);
            const State k3 = rate(t, x + h / 2 * k2);
            x += h / 6 * (k1 + 2.0 * k2 + 2.0 * k3 + rate(t, x + h * k3));
            correct(x);
        }
        return x[0];
    };
}

} // namespace

class ExamplesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void cruiseControl()
    {
        const auto speed = rungeKutta({20, 0}, 1e-3, [](double t, const State& x) {
            const double error = (t < 5 ? 20 : 30) - x[0];
            const double wanted = 800 * error + x[1];
            const double force = std::clamp(wanted, 0.0, 3000.0);
            return State{(force - 0.4 * x[0] * x[0]) / 1200 - 9.81 * std::sin(t < 45 ? 0 : 0.06),
                         120 * error + 120.0 / 800 * (force - wanted)};
        });
        QCOMPARE_LT(worstError(runExample("cruise_control"), 0, speed), 3e-4);
    }

    void bouncingBall()
    {
        const auto height = [](double t) {
            double launch = std::sqrt(2 * 9.81 * 10);
            for (t += launch / 9.81; t > 2 * launch / 9.81; launch *= 0.8)
                t -= 2 * launch / 9.81;
            return t * (launch - 9.81 * t / 2);
        };
        QCOMPARE_LT(worstError(runExample("bouncing_ball"), 0, height), 1e-4);
    }

    void thermostat()
    {
        const auto temperature = [](double t) {
            constexpr double tau = 400e3 / 120;
            double from = 15;
            for (bool heats = true;; heats = !heats) {
                const double towards = heats ? 30 : 5;
                const double threshold = heats ? 20.5 : 19.5;
                const double length = tau * std::log((from - towards) / (threshold - towards));
                if (t < length)
                    return towards + (from - towards) * std::exp(-t / tau);
                t -= length;
                from = threshold;
            }
        };
        QCOMPARE_LT(worstError(runExample("thermostat"), 0, temperature), 2e-4);
    }

    void dcMotor()
    {
        const auto rate = [](double t, const State& x) {
            const double torque = 0.05 * x[1];
            const bool sticks = x[0] <= 0 && torque <= 0.03;
            return State{sticks ? 0 : (torque - 0.02 - 50e-6 * x[0]) / 100e-6,
                         ((t < 0.3 ? 12 : 0) - x[1] - 0.05 * x[0]) / 5e-3};
        };
        const Table table = runExample("dc_motor");
        QCOMPARE_LT(worstError(table, 0, rungeKutta({0, 0}, 2e-6, rate)), 2e-3);
        QCOMPARE(table.columns[0].values.back(), 0.0);
    }

    void lorenz()
    {
        const auto x = rungeKutta({1, 1, 1}, 1e-4, [](double, const State& s) {
            return State{10 * (s[1] - s[0]), s[0] * (28 - s[2]) - s[1], s[0] * s[1] - 8.0 / 3 * s[2]};
        });
        QCOMPARE_LT(worstError(runExample("lorenz"), 0, x), 1e-3);
    }

    void buckConverter()
    {
        const auto rate = [](double t, const State& x) {
            const double across = (std::fmod(t, 10e-6) < 4.2e-6 ? 12 : 0) - x[0];
            return State{(x[1] - x[0] / 5) / 22e-6, x[1] <= 0 && across < 0 ? 0 : across / 47e-6};
        };
        const auto blockReverseCurrent = [](State& x) { x[1] = std::max(x[1], 0.0); };
        QCOMPARE_LT(worstError(runExample("buck_converter"), 0, rungeKutta({0, 0}, 5e-9, rate, blockReverseCurrent)),
                    1e-4);
    }
};

QTEST_GUILESS_MAIN(ExamplesTest)
#include "examples_test.moc"
