#include "core/schedule/model.h"
#include "tests/support/diagrams.h"

#include <QTest>

#include <numbers>

using namespace understudy;
using namespace understudy::testing;
using std::numbers::pi;

namespace {

constexpr double areaA = pi / 4 * 0.05 * 0.05;
constexpr double areaB = areaA - pi / 4 * 0.028 * 0.028;
/// The default orifice's flow at 1 Pa, by the square-root law.
const double orificeGain = 0.7 * pi / 4 * 4e-6 * std::sqrt(2 / 870.0);

/// A circuit that may use `tank` and `zero`, and has an Outport for each signal that is `shown`.
Diagram circuit(const std::string& lines, const std::vector<std::string>& shown, double stop)
{
    std::string all = "tank Tank\n zero Constant {\"value\":0}\n" + lines;
    for (std::size_t k = 0; k < shown.size(); ++k)
        all += "\n y" + std::to_string(k) + " Outport <- " + shown[k];
    return sketch(all, {{"stop", stop}});
}

Diagram example()
{
    return readDiagram(qgetenv("UNDERSTUDY_SOURCE").toStdString() + "/resources/examples/cylinder_drive.diagram");
}

double last(const Table& table, std::size_t column)
{
    return table.columns.at(column).values.back();
}

} // namespace

#define COMPARE_NEAR(value, expected, share) QCOMPARE_LT(std::abs((value) / (expected)-1), share)

class HydraulicTest : public QObject {
    Q_OBJECT

    static Table simulated(Diagram diagram)
    {
        QFETCH_GLOBAL(QString, method);
        diagram.simulation.set("method", method.toStdString());
        return run(diagram).table;
    }
    static Table simulated(const std::string& lines, const std::vector<std::string>& shown, double stop)
    {
        return simulated(circuit(lines, shown, stop));
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("method");
        for (const char* method : {"auto", "dopri5", "rosenbrock", "bdf"})
            QTest::newRow(method) << QString(method);
    }

    void aTankDrainsByTorricellisLaw()
    {
        const Table table = simulated(R"(k Tank {"level":4,"area":1e-3,"signs":"-"} <- o.q
                                         o Orifice {"laminar":1} <- k.p tank.p)",
                                      {"k.level"}, 600);
        const double rate = orificeGain * std::sqrt(870 * 9.80665) / 2e-3;
        QCOMPARE_LT(worstError(table, 0, [&](double t) { return std::pow(std::max(2 - rate * t, 0.0), 2); }), 2e-4);
    }

    void aCavityMustFillBeforeThePressureRises()
    {
        const Table table = simulated(R"(q Step {"before":-1e-6,"after":1e-6}
                                         v Volume {"signs":"+","p0":2e5} <- q)",
                                      {"v.p"}, 3);
        const auto exact = [](double t) { return std::max(2e5 + 1.4e6 * (std::abs(t - 1) - 1), -1e5); };
        QCOMPARE_LT(worstError(table, 0, exact), 1);
    }

    void aPipeFollowsPoiseuilleAndBlasius()
    {
        for (const double reynolds : {100.0, -2200.0, 4100.0, -30000.0}) {
            const double speed = reynolds * 32e-6 / 0.01;
            const double factor =
                std::abs(reynolds) < 2300 ? 64 / std::abs(reynolds) : 0.3164 / std::pow(std::abs(reynolds), 0.25);
            const double drop = factor * 2 / 0.01 * 870 / 2 * speed * std::abs(speed);
            const Table table = simulated("p Constant {\"value\":" + std::to_string(drop) + R"(}
                                           still Pipe <- p tank.p
                                           heavy Pipe {"inertia":true} <- p tank.p)",
                                          {"still.q", "heavy.q"}, 2);
            COMPARE_NEAR(last(table, 0), speed * pi / 4 * 1e-4, 1e-8);
            COMPARE_NEAR(last(table, 1), speed * pi / 4 * 1e-4, 1e-5);
        }
    }

    void aPipeAndAVolumeRingAtTheHelmholtzFrequency()
    {
        const Table table = simulated(R"(l Pipe {"inertia":true} <- v.p tank.p
                                         v Volume {"signs":"-","p0":5e4} <- l.q)",
                                      {"v.p"}, 0.2);
        const double decay = 16 * 32e-6 / 1e-4;
        const double w = std::sqrt(1.4e9 / 1e-3 * (pi / 4 * 1e-4) / (870 * 2) - decay * decay);
        const auto exact = [&](double t) {
            return 5e4 * std::exp(-decay * t) * (std::cos(w * t) + decay / w * std::sin(w * t));
        };
        QCOMPARE_LT(worstError(table, 0, exact), 5);
    }

    void anAccumulatorChargesAndEmpties()
    {
        const Table table = simulated(R"(q Step {"before":1e-3,"after":-1e-3}
                                         a Accumulator {"signs":"+"} <- q)",
                                      {"a.p", "a.stored"}, 2);
        const double p = table.columns[0].values[500];
        const double stored = table.columns[1].values[500];
        COMPARE_NEAR(stored + 2e-4 * p / 1.4e9, 1e-3, 1e-5);
        COMPARE_NEAR((p + 101325) * std::pow(1 - stored / 2e-3, 1.4), 5e6 + 101325, 1e-9);
        // It has given back what it took, to within what 1e5 Pa squeezes into the dead volume.
        QCOMPARE_LT(std::abs(last(table, 0)), 1e5);
        QCOMPARE(last(table, 1), 0.0);
    }

    void junctionsShareADropAsItReverses()
    {
        const Diagram diagram = circuit(R"(p Sine {"amplitude":9e6}
                                           a Orifice <- p j.p
                                           j Junction <- a.q b.q
                                           b Orifice <- j.p k.p
                                           k Junction <- b.q c.q
                                           c Orifice <- k.p tank.p)",
                                        {"j.p", "k.p"}, 2);
        const Table table = simulated(diagram);
        QCOMPARE_LT(worstError(table, 0, [](double t) { return 6e6 * std::sin(2 * pi * t); }), 10);
        QCOMPARE_LT(worstError(table, 1, [](double t) { return 3e6 * std::sin(2 * pi * t); }), 10);
        const auto countUnknowns = [](const std::shared_ptr<const Model>& model) {
            QCOMPARE(model->system.loops.at(0).pattern.size, 2);
        };
        runDiagram(diagram, {.onCompiled = countUnknowns}, standardBlocks());
    }

    void aCheckValveOpensIntoAJunctionAtRest()
    {
        const Table table = simulated(R"(p Sine {"amplitude":1e7}
                                         check CheckValve <- p j.p
                                         shut ReliefValve {"setting":3e6} <- tank.p j.p
                                         a Orifice <- tank.p j.p
                                         b Orifice <- j.p tank.p
                                         j Junction {"signs":"+++-"} <- check.q shut.q a.q b.q)",
                                      {"j.p"}, 2);
        COMPARE_NEAR(table.columns[0].values[125], (1e7 - 5e4) / (1 + 4 * orificeGain * orificeGain * 2e5 / 1e-6),
                     1e-4);
    }

    void aBridgeOfCheckValvesRectifies()
    {
        const Table table = simulated(R"(p Sine {"amplitude":5e6}
                                         a CheckValve {"laminar":1} <- p high.p
                                         b CheckValve {"laminar":1} <- tank.p high.p
                                         c CheckValve {"laminar":1} <- low.p p
                                         d CheckValve {"laminar":1} <- low.p tank.p
                                         high Junction {"signs":"++-"} <- a.q b.q o.q
                                         low Junction {"signs":"+--"} <- o.q c.q d.q
                                         o Orifice {"laminar":1} <- high.p low.p)",
                                      {"o.q"}, 2);
        const auto exact = [](double t) {
            const double drop = std::max(5e6 * std::abs(std::sin(2 * pi * t)) - 1e5, 0.0);
            return std::sqrt(drop / (1 / (orificeGain * orificeGain) + 2 * 2e5 / 1e-6));
        };
        QCOMPARE_LT(worstError(table, 0, exact), 1e-4 * exact(0.25));
    }

    void aReliefValveTakesWhatAClosedValveDoesNot()
    {
        const Table table = simulated(R"(w Constant {"value":"50*pi"}
                                         pump Pump <- w tank.p j.p
                                         relief ReliefValve <- j.p tank.p
                                         j Junction {"signs":"+--"} <- pump.q relief.q valve.qs
                                         u Sine
                                         valve DirectionalValve {"overlap":0.2} <- u j.p a.p b.p tank.p
                                         a Junction <- valve.qa o.q
                                         b Junction {"signs":"++"} <- valve.qb o.q
                                         o Orifice {"diameter":4e-3} <- a.p b.p)",
                                      {"j.p", "o.q"}, 1);
        COMPARE_NEAR(last(table, 0), (5e-4 + 1e-9 * 1.6e7) / (1e-9 + 1e-12), 1e-5);
        // Fully open, 5e-4 − 1e-12·p = √(p/resistance).
        const double resistance = 2 * 5e5 / 25e-8 + 1 / (16 * orificeGain * orificeGain);
        const double q = (std::sqrt(1 + 4e-12 * resistance * 5e-4) - 1) / (2e-12 * resistance);
        COMPARE_NEAR(table.columns[1].values[250], q, 1e-4);
        COMPARE_NEAR(table.columns[1].values[750], -q, 1e-4);
    }

    void aMotorSettlesWhereItsTorquesBalance()
    {
        const Table table = simulated(R"(q Constant {"value":5e-4}
                                         load Constant {"value":20}
                                         v Volume <- q m.q
                                         m Motor {"coulomb":2} <- v.p tank.p load)",
                                      {"m.w", "v.p"}, 10);
        const double d = 2e-5 / (2 * pi);
        const double w = (5e-4 - 1e-12 * 22 / d) / (d + 1e-12 * 0.05 / d);
        COMPARE_NEAR(last(table, 0), w, 1e-4);
        COMPARE_NEAR(last(table, 1), (22 + 0.05 * w) / d, 1e-3);
    }

    void aCylinderSticksUntilItBreaksLoose()
    {
        const Table table = simulated(R"(q Constant {"value":1e-8}
                                         c Cylinder {"static":400} <- q zero zero)",
                                      {"c.x", "c.pa"}, 2);
        const double breaks = 400 / areaA / (1.4e9 * 1e-8 / 1e-4);
        for (std::size_t row = 1; row < table.time.size(); ++row)
            QCOMPARE(table.columns[0].values[row] > 1e-15, table.time[row] > breaks);
    }

    void aPulledCylinderKeepsItsCavity()
    {
        // Pulled out and then pushed back, with the cap end shut: the oil only bears where it began.
        const Table table = simulated(R"(load Step {"before":-1000,"after":1000}
                                         o Pipe <- tank.p c.pb
                                         c Cylinder {"x0":0.1,"stroke":0.2,"coulomb":0} <- zero o.q load)",
                                      {"c.x", "c.pa"}, 4);
        QCOMPARE(table.columns[0].values[240], 0.2);
        QCOMPARE(table.columns[1].values[240], -1e5);
        COMPARE_NEAR(0.1 - last(table, 0), 1000 / areaA / 1.4e9 * (1e-4 / areaA + 0.1), 0.01);
    }

    void theExampleRunsOutAndBack()
    {
        Diagram diagram = example();
        diagram.blocks.push_back({"line pressure", "Outport"});
        diagram.wires.push_back({{"line", "p"}, {"line pressure", "u"}});
        const Table table = simulated(diagram);
        const std::vector<double>& x = table.columns[0].values;
        const std::vector<double>& p = table.columns[1].values;
        // At 1.2 s the valve takes all that the pump gives; at 2.7 s, with the piston at its stop, the relief valve
        // does.
        const double delivery = 2e-5 * 150 / (2 * pi);
        COMPARE_NEAR((x[201] - x[199]) / 0.012, (delivery - 1e-12 * p[200]) / areaA, 2e-3);
        const double speed = (x[201] - x[199]) / 0.012;
        const double gain = 5e-4 * (std::sin(0.4 * pi) - 0.1) / 0.9 / std::sqrt(5e5);
        const double back = std::pow(speed * areaB / gain, 2);
        COMPARE_NEAR(p[200], (8200 + 2000 * speed + back * areaB) / areaA + std::pow(speed * areaA / gain, 2), 2e-3);
        QCOMPARE(x[450], 0.4);
        COMPARE_NEAR(p[450], (delivery + 1e-9 * 1.2e7) / (1e-9 + 1e-12), 1e-4);
        QCOMPARE_LT(std::abs(x.back()), 1e-15);
    }

    void theExampleRunsAtEveryTolerance()
    {
        Diagram diagram = example();
        for (int digits = 3; digits <= 10; ++digits) {
            diagram.simulation.set("rtol", std::pow(10, -digits));
            COMPARE_NEAR(simulated(diagram).columns[0].values[450], 0.4, 1e-12);
        }
    }

    void refusesWhatCannotBe()
    {
        const std::vector<std::pair<std::string, std::string>> cases{
            {R"(Volume {"volume":0} <- zero zero)", "volume must be greater than 0"},
            {R"(Volume {"p0":-2e5} <- zero zero)", "p0 must not be below vapour"},
            {R"(Volume {"signs":"*"} <- q1=zero)", "one + or - for each input"},
            {R"(Accumulator {"exponent":0.5} <- zero zero)", "exponent must be at least 1"},
            {R"(Orifice {"laminar":0} <- zero zero)", "laminar must be greater than 0"},
            {R"(Pipe {"diameter":-1} <- zero zero)", "diameter must be greater than 0"},
            {R"(CheckValve {"leakage":-1} <- zero zero)", "leakage must not be negative"},
            {R"(DirectionalValve {"overlap":1} <- zero zero zero zero zero)", "overlap must be between"},
            {R"(Cylinder {"rod":0.05} <- zero zero zero)", "rod must be less than bore"},
            {R"(Cylinder {"x0":1} <- zero zero zero)", "x0 must be from 0 to stroke"},
            {R"(Motor {"inertia":0} <- zero zero zero)", "inertia must be greater than 0"},
            {"Tank {\"area\":1,\"level\":0.5} <- zero one\n one Constant", "it has run dry"},
            {"Junction <- zero one\n one Constant\n y Outport <- culprit.p", "loop"},
            {"Junction <- zero zero\n y Outport <- culprit.p", "loop"}};
        for (const auto& [block, cause] : cases) {
            const std::string message = messageOf([&, &line = block] { simulated("culprit " + line, {}, 1); });
            QVERIFY2(message.find("culprit") != std::string::npos && message.find(cause) != std::string::npos,
                     (block + ": " + message).c_str());
        }
    }
};

QTEST_GUILESS_MAIN(HydraulicTest)
#include "hydraulic_test.moc"
