#include "tests/support/diagrams.h"

#include <QTest>

#include <numbers>

using namespace understudy;
using namespace understudy::testing;

namespace {

/// The output of a recurrence with very short steps, at rising times.
template <class Step>
auto finelyStepped(double initial, Step step)
{
    return [=, y = step(initial, 0, 0), k = 0.0](double until) mutable {
        constexpr double h = 0x1p-15;
        while (k * h < until)
            y = step(y, ++k * h, h);
        return y;
    };
}

struct Source {
    const char* title;
    const char* lines;
    double (*exact)(double t);
};

/// One for each way in which the slope of a signal comes about.
const std::array sources{
    Source{"formula", R"json(u Function {"inputs":[],"expression":"2*sin(t)+0.5*sin(7*t)"})json",
           [](double t) { return 2 * std::sin(t) + 0.5 * std::sin(7 * t); }},
    Source{"state", R"(z Constant {"value":0}
                       u SecondOrder {"wn":3,"zeta":0,"x0":2} <- z)",
           [](double t) { return 2 * std::cos(3 * t); }},
    Source{"settling", R"(z Constant {"value":3}
                          u TransferFunction {"num":[400],"den":[1,104,400]} <- z)",
           [](double t) { return 3 - 3.125 * std::exp(-4 * t) + 0.125 * std::exp(-100 * t); }},
    Source{"jumps and corners", R"(s Sine {"amplitude":3,"frequency":0.25}
                                   c Saturation {"max":2} <- s
                                   p Pulse {"period":1.5,"high":-1.5,"delay":0.25}
                                   u Sum <- c p)",
           [](double t) {
               return std::clamp(3 * std::sin(std::numbers::pi / 2 * t), -1.0, 2.0) -
                      (std::fmod(t + 1.25, 1.5) < 0.75 ? 1.5 : 0);
           }},
    Source{"delayed", R"json(s Sine {"amplitude":2,"frequency":"1/pi"}
                             u Delay <- s)json",
           [](double t) { return 2 * std::sin(2 * std::max(t - 1, 0.0)); }},
    Source{"algebraic loop", R"json(u Function {"expression":"sinh(2*sin(2*t))-sinh(u)+u"} <- u)json",
           [](double t) { return 2 * std::sin(2 * t); }},
    Source{"infinite slope", R"json(u Function {"inputs":[],"expression":"2*sqrt(abs(t-3))"})json",
           [](double t) { return 2 * std::sqrt(std::abs(t - 3)); }},
    Source{"limited", R"(p Pulse {"period":4,"high":3}
                         u RateLimiter {"rising":1.5,"falling":-3,"initial":0} <- p)",
           [](double t) { return std::max(0.0, std::min(1.5 * std::fmod(t, 4), 9 - 3 * std::fmod(t, 4))); }},
};

} // namespace

class MechanicalTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void matchFineStepsWithoutChatter_data()
    {
        QTest::addColumn<std::size_t>("index");
        QTest::addColumn<QString>("method");
        QTest::addColumn<double>("rtol");
        for (std::size_t index = 0; index < sources.size(); ++index) {
            for (const char* method : {"auto", "dopri5", "dop853", "rosenbrock", "bdf", "rk4"}) {
                for (const double rtol : {1e-3, 1e-7})
                    QTest::addRow("%s, %s, %g", sources[index].title, method, rtol) << index << QString(method) << rtol;
            }
        }
    }
    void matchFineStepsWithoutChatter()
    {
        QFETCH(std::size_t, index);
        QFETCH(QString, method);
        QFETCH(double, rtol);
        const auto u = sources[index].exact;
        // At the edge of its stability an explicit method ripples, and turns up to once in each of its 300 steps.
        const int mostEvents = QString(sources[index].title) == "settling" && method.startsWith("dop") ? 300 : 150;
        const auto check = [&](const std::string& block, auto step) {
            const RunResult result = run(sketch(sources[index].lines + ("\n y Outport <- b\n b " + block + " <- u"),
                                                {{"stop", 8}, {"rtol", rtol}, {"method", method.toStdString()}}),
                                         257);
            QCOMPARE_LT(worstError(result.table, 0, finelyStepped(0, step)), 3e-4 + 100 * rtol);
            QCOMPARE_LT(result.events, mostEvents);
        };
        check(R"(RateLimiter {"rising":1.5,"falling":-2,"initial":0})",
              [=](double y, double t, double h) { return std::clamp(u(t), y - 2 * h, y + 1.5 * h); });
        check(R"(Backlash {"width":0.5})",
              [=](double y, double t, double) { return std::clamp(y, u(t) - 0.25, u(t) + 0.25); });
        check(R"(Friction {"coulomb":0.7,"static":1.2,"viscous":2})", [=](double v, double t, double h) {
            const double force = u(t - h / 2);
            if (v == 0 && std::abs(force) <= 1.2)
                return 0.0;
            const double next = v + h * (force - std::copysign(0.7, v == 0 ? force : v) - 2 * v);
            return next * v < 0 ? 0 : next;
        });
    }

    /// Long steps would magnify, between their ends, the fast mode that has died away.
    void aStiffSourceIsRightBetweenSteps()
    {
        for (const double rtol : {1e-5, 1e-6, 1e-7, 1e-8}) {
            const Diagram diagram =
                sketch(sources[2].lines + std::string("\n y Outport <- u"), {{"stop", 8}, {"rtol", rtol}});
            QCOMPARE_LT(worstError(run(diagram).table, 0, sources[2].exact), 30 * rtol);
        }
    }

    /// Each half swing loses twice the friction force, until the spring cannot break the mass loose.
    void aMassOnASpringComesToRest()
    {
        const RunResult result = run(sketch(R"(x Integrator {"x0":7.5} <- v
                                               spring Gain {"k":-1} <- x
                                               v Friction <- spring
                                               y Outport <- x)",
                                            {{"stop", 1000}, {"rtol", 1e-9}}),
                                     10'001);
        const auto exact = [](double t) {
            const int swings = static_cast<int>(t / std::numbers::pi);
            return swings >= 4 ? -0.5 : (swings % 2 == 0 ? 1 : -1) + (6.5 - 2 * swings) * std::cos(t);
        };
        QCOMPARE_LT(worstError(result.table, 0, exact), 1e-6);
        QCOMPARE_LT(result.events, 20);
    }

    void aJumpDoesNotShowThroughARateLimiter()
    {
        const Table table = run(sketch(R"(s Step
                                          r RateLimiter {"rising":0.01} <- s
                                          high Compare {"value":0.5} <- r
                                          n Counter <- high
                                          y Outport <- n)"))
                                .table;
        QCOMPARE(table.columns[0].values.back(), 0.0);
    }
};

QTEST_GUILESS_MAIN(MechanicalTest)
#include "mechanical_test.moc"
