#include "core/compile/block_builder.h"
#include "tests/support/diagrams.h"

#include <QTest>

using namespace understudy;
using namespace understudy::testing;

namespace {

constexpr double lag = 0.02;

double target(double u)
{
    return -std::tanh(20 * u);
}

/// lag·y′ = target(u) − y, by small Runge-Kutta steps of its own. Like a circuit, it starts settled and never goes
/// back.
class Amplifier final : public Stepper, public SelfSteppingBlock {
public:
    std::unique_ptr<Stepper> open(const StepperSettings&) const override { return std::make_unique<Amplifier>(); }

    void start(double time, double, std::span<const double> inputs, std::span<double> outputs) override
    {
        m_time = time;
        outputs[0] = m_y = target(inputs[0]);
    }

    void advance(std::span<const Waveform> inputs, double until, std::span<Waveform> outputs) override
    {
        const Waveform& u = inputs[0];
        while (m_time < until) {
            const double end = std::min({until, m_time + 2e-4, u.endOf(u.segmentAt(m_time))});
            const double h = end - m_time;
            const double k1 = (target(u.at(m_time)) - m_y) / lag;
            const double k2 = (target(u.at(m_time + h / 2)) - m_y - h / 2 * k1) / lag;
            const double k3 = (target(u.at(m_time + h / 2)) - m_y - h / 2 * k2) / lag;
            const double k4 = (target(u.before(end)) - m_y - h * k3) / lag;
            const double y = m_y + h / 6 * (k1 + 2 * k2 + 2 * k3 + k4);
            outputs[0].appendCubic(m_time, m_y, k1, end, y, (target(u.before(end)) - y) / lag);
            m_time = end;
            m_y = y;
        }
    }

private:
    double m_time = 0;
    double m_y = 0;
};

/// The same block, as `Stepping` and as `Written` equations.
Registry withAmplifiers()
{
    Registry registry = standardBlocks();
    const auto stepping = [](BlockBuilder& b) {
        b.output("y", b.selfStepping(std::make_shared<Amplifier>(), {b.input("u")}, 1)[0]);
    };
    const auto written = [](BlockBuilder& b) {
        const Expr settled = -tanh(20 * b.input("u"));
        const Variable y = b.state(settled);
        b.derivative(y, (settled - y.value) / lag);
        b.output("y", y.value);
    };
    registry.add("Test", {{.name = "Stepping", .equations = stepping}, {.name = "Written", .equations = written}});
    return registry;
}

} // namespace

class LockStepTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void matchesTheSameBlockAsEquations_data()
    {
        QTest::addColumn<QString>("lines");
        QTest::newRow("in series") << R"(s Pulse {"low": -0.1, "high": 0.1, "period": 0.7}
                                         first Gain <- s
                                         amp Gain <- first)";
        QTest::newRow("direct feedback") << R"(s Sine {"amplitude": 0.4, "offset": 0.2}
                                               e Sum <- s amp
                                               amp Gain <- e)";
        QTest::newRow("integral control") << R"(s Pulse {"low": -0.5, "high": 0.7, "period": 1.1}
                                                e Sum {"signs": "-+"} <- s amp
                                                pi PID {"kp": 0.02, "ki": 1} <- e
                                                amp Gain <- pi)";
        QTest::newRow("ring") << R"(line Delay {"time": 0.13, "initial": 0.5} <- amp
                                    amp Gain <- line)";
        QTest::newRow("relay oscillator") << R"(r Relay {"on_at": 0.5, "off_at": -0.5, "on": 0.1, "off": -0.1} <- slow
                                                slow TransferFunction {"num": [1], "den": [0.2, 1]} <- amp
                                                amp Gain <- r)";
        QTest::newRow("sampled control") << R"(s Step {"time": 0.5, "after": 0.6}
                                               e Sum {"signs": "-+"} <- s amp
                                               c DiscreteTransferFunction {"num": [0.01, 0], "den": [1, -1], "period": 0.01} <- e
                                               amp Gain <- c)";
        QTest::newRow("two in a ring") << R"(s Sine {"amplitude": 0.3, "frequency": 2}
                                             e Sum {"signs": "+-"} <- s small
                                             first Gain <- e
                                             middle Gain {"k": 0.1} <- first
                                             amp Gain <- middle
                                             small Gain {"k": 0.5} <- amp)";
    }

    void matchesTheSameBlockAsEquations()
    {
        QFETCH(QString, lines);
        const Registry registry = withAmplifiers();
        const auto runAs = [&](const std::string& type, double rtol) {
            Diagram diagram = sketch(lines.toStdString() + "\ny Outport <- amp", {{"stop", 2}, {"rtol", rtol}});
            for (Block& block : diagram.blocks)
                block.type = block.name == "amp" || block.name == "first" ? type : block.type;
            return runDiagram(diagram, {}, registry).table;
        };
        const Table exact = runAs("Written", 1e-10);
        const Waveform reference = Waveform::throughPoints(exact.time, exact.columns[0].values);
        const double error = worstError(runAs("Stepping", 1e-6), 0, [&](double t) { return reference.at(t); });
        QVERIFY2(error < 1e-3, qPrintable(QString::number(error)));
    }
};

QTEST_APPLESS_MAIN(LockStepTest)
#include "lock_step_test.moc"
