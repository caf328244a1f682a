#include "core/study/train.h"
#include "tests/support/diagrams.h"

#include <QTemporaryDir>
#include <QTest>

using namespace understudy;
using namespace understudy::testing;

namespace {

/// Two coupled lags, one of them nonlinear.
const std::string coupled = R"j(Equations {"inputs": ["a", "b"], "states": [)j"
                            R"j({"name": "x", "x0": 0, "der": "2*a - x - 0.5*x^3 - 0.3*z"},)j"
                            R"j({"name": "z", "x0": 0, "der": "b + 0.5*x - z"}],)j"
                            R"j("outputs": [{"name": "p", "value": "x"}, {"name": "q", "value": "z"}]})j";

const std::string mixerInside = R"j(u Inport
    v Inport
    rate Function {"inputs": ["u", "v", "x"], "expression": "tanh(u - v) - x"} <- u v x
    x Integrator <- rate
    lag TransferFunction {"num": [1], "den": [0.7, 1]} <- v
    y Outport <- x
    w Outport <- lag)j";

const std::string bits = R"j(s1 BitStream {"bits": "010011010", "bit_time": 4, "rise": 0.2}
    s2 BitStream {"bits": "0110101", "bit_time": 5.2, "rise": 0.2}
)j";

const std::string sines = R"j(s1 Sine {"amplitude": 0.3, "offset": 0.5, "frequency": 0.11}
    s2 Sine {"amplitude": 0.25, "offset": 0.4, "frequency": 0.07, "phase": 1}
)j";

/// Gives each Subsystem of the sketch the mixer's diagram.
Diagram withMixers(const std::string& lines)
{
    Diagram diagram = sketch(lines, {{"stop", 36}});
    for (Block& block : diagram.blocks) {
        if (block.type == "Subsystem")
            block.params.set("diagram", std::make_shared<const Diagram>(sketch(mixerInside)));
    }
    return diagram;
}

} // namespace

class ReuseTest : public QObject {
    Q_OBJECT

    QTemporaryDir m_folder;

    std::filesystem::path fileOf(const std::string& kind) const
    {
        return std::filesystem::path(m_folder.path().toStdString()) / (kind + ".surrogate");
    }

    /// The largest error of any column as a share of its range, with every block of the two kinds swapped.
    double errorWhenSwapped(const Diagram& diagram) const
    {
        RunOptions options{.handBack = false};
        for (const Block& block : diagram.blocks) {
            if (block.type == "Equations" || block.type == "Subsystem")
                options.swaps.emplace_back(block.name, fileOf(block.type));
        }
        const Table real = run(diagram).table;
        const Table swapped = runDiagram(diagram, options, standardBlocks()).table;
        double worst = 0;
        for (std::size_t c = 0; c < real.columns.size(); ++c) {
            const std::vector<double>& truth = real.columns[c].values;
            const auto [low, high] = std::ranges::minmax(truth);
            for (std::size_t row = 0; row < truth.size(); ++row)
                worst = std::max(worst, std::abs(swapped.columns[c].values[row] - truth[row]) / (high - low));
        }
        return worst;
    }

    void verifyClose(const std::string& lines) const
    {
        double error = 0;
        const std::string message = messageOf([&] { error = errorWhenSwapped(withMixers(lines)); });
        // No error at all would mean that the real blocks ran.
        QVERIFY2(error > 1e-7 && error < 0.005, (message + std::to_string(error)).c_str());
    }

private slots:
    void initTestCase()
    {
        qputenv("UNDERSTUDY_HOME", m_folder.path().toUtf8());
        const Diagram diagram = withMixers(bits + "pair " + coupled + " <- s1 s2\nmixer Subsystem <- u=s1 v=s2\n" +
                                           "p Outport <- pair.p\ny Outport <- mixer.y");
        for (const auto& [block, kind] : {std::pair("pair", "Equations"), std::pair("mixer", "Subsystem")}) {
            const TrainResult result =
                trainSurrogate(diagram, {}, {.block = block, .candidate = "refined"}, standardBlocks());
            QVERIFY(result.metTarget);
            QCOMPARE(result.test.outputs.size(), 2U);
            saveSurrogate(result, fileOf(kind));
        }
    }

    void learnsEquationsWithSeveralPorts()
    {
        verifyClose(sines + "e " + coupled + " <- s1 s2\np Outport <- e.p\nq Outport <- e.q");
    }

    void learnsASubsystemWithSeveralPorts()
    {
        verifyClose(sines + "m Subsystem <- u=s1 v=s2\ny Outport <- m.y\nw Outport <- m.w");
    }

    void runsSeveralInSeries()
    {
        verifyClose(sines + "e " + coupled + " <- s1 s2\nm Subsystem <- u=e.q v=s2\nf " + coupled + " <- m.w m.y\n" +
                    "p Outport <- f.p\nq Outport <- f.q\ny Outport <- m.y");
    }

    void runsSeveralInFeedback()
    {
        verifyClose(sines + "e " + coupled + " <- error m.w\nm Subsystem <- u=e.p v=s2\n" +
                    "error Sum {\"signs\": \"+-\"} <- s1 m.y\nafter Subsystem <- u=e.q v=m.w\n" +
                    "p Outport <- e.p\nq Outport <- e.q\ny Outport <- after.y");
    }

    void handsBackBeforeAnOscillatorDriftsInPhase()
    {
        const std::string oscillator = R"j(relay Relay {"on_at": 0.6, "off_at": 0.1, "on": 0, "off": 1} <- m.y
            level Constant {"value": 0}
            m Subsystem <- u=relay v=level
            y Outport <- m.y)j";
        Diagram diagram = withMixers(oscillator);
        diagram.simulation.set("stop", 10);
        QVERIFY(errorWhenSwapped(diagram) < 0.02);

        diagram.simulation.set("stop", 20000);
        const std::string message = messageOf([&] { errorWhenSwapped(diagram); });
        QVERIFY2(message.find("the feedback loop amplifies the surrogate's error") != std::string::npos,
                 message.c_str());
        const RunResult swapped = runDiagram(diagram, {.swaps = {{"m", fileOf("Subsystem")}}}, standardBlocks());
        QCOMPARE(swapped.fellBack, std::vector<std::string>{"m"});
        QCOMPARE(swapped.table.columns[0].values, run(diagram).table.columns[0].values);
    }
};

QTEST_GUILESS_MAIN(ReuseTest)
#include "reuse_test.moc"
