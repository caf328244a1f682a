// The window's runs: what their plots resolve, plots that fill, probes and live mode.
#include "core/base/bounded_table.h"
#include "tests/support/diagrams.h"
#include "tests/support/window_driver.h"

#include <QLabel>

#include <cerrno>
#include <sys/wait.h>

using namespace understudy;
using namespace understudy::testing;

namespace {

const std::string lag = R"(step Step {"time": 1}
                           sum Sum {"signs": "+-"} <- step x
                           gain Gain {"k": 1} <- sum
                           x Integrator <- gain
                           scope Scope <- x)";
/// Far too long to wait for.
const std::string endless = R"(sine Sine {"frequency": 1000}
                               x Integrator <- sine
                               scope Scope <- x)";

class RunDriver : public WindowDriver {
public:
    explicit RunDriver(Diagram opened)
    {
        window.document().reset(std::move(opened));
        trigger("arrange");
    }

    QString status() const { return window.findChild<QLabel*>("status")->text(); }
    QString tab() const { return window.findChild<QTabWidget*>()->tabText(0); }

    /// Null if there is none.
    PlotWidget* plot(const QString& titleStart) const
    {
        for (PlotWidget* widget : window.findChild<QTabWidget*>()->widget(0)->findChildren<PlotWidget*>()) {
            if (widget->plot().title.startsWith(titleStart))
                return widget;
        }
        return nullptr;
    }

    double reached(const QString& title) const
    {
        const PlotWidget* widget = plot(title);
        return widget && !widget->plot().curves[0].table->time.empty() ? widget->plot().curves[0].table->time.back()
                                                                       : 0;
    }

    /// Clicks the wire just before an input.
    [[nodiscard]] bool probe(const PortName& input) const
    {
        click(canvas.mapFromScene(scene.findPort(input, false).value().at - QPoint(16, 0)));
        return waitUntilIdle();
    }

    void set(const std::string& block, const std::string& param, const Value& value)
    {
        window.document().edit({}, [&](Diagram& edited) { edited.find(block)->params.set(param, value); });
    }
};

/// The times at which a column passes one half.
std::vector<double> edgesOf(const Table& table)
{
    std::vector<double> edges;
    const std::vector<double>& values = table.columns.at(0).values;
    for (std::size_t row = 1; row < values.size(); ++row) {
        if ((values[row] > 0.5) != (values[row - 1] > 0.5))
            edges.push_back((table.time[row] + table.time[row - 1]) / 2);
    }
    return edges;
}

Diagram slowCircuit()
{
    return sketch(R"(in Pulse {"high": 1.8, "period": "1u"}
                     cell Inverter <- in
                     half Gain {"k": 0.5} <- cell
                     scope Scope <- half)",
                  {{"stop", 0.02}});
}

} // namespace

class RunningTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void showsANanosecondPulseInTenSeconds()
    {
        RunDriver user(sketch(R"(pulse Pulse {"period": 100, "duty": 1e-11, "delay": 3.1415926}
                                 scope Scope <- pulse)"));
        QVERIFY(user.run());
        const std::vector<double> edges = edgesOf(user.plotted("scope"));
        QCOMPARE(edges.size(), 2U);
        QVERIFY(std::abs(edges[0] - 3.1415926) < 1e-12);
        QVERIFY(std::abs(edges[1] - edges[0] - 1e-9) < 1e-12);
    }

    void showsWhatEvenSamplesWouldAlias()
    {
        RunDriver user(sketch(R"j(pwm Pulse {"period": "1m", "duty": 0.3, "delay": "0.1m"}
                                  edges Scope <- pwm
                                  sine Sine {"frequency": 1000}
                                  waves Scope <- sine
                                  t Clock
                                  bell Function {"expression": "exp(-((u-2.34567)/1e-7)^2)"} <- t
                                  peak Scope <- bell)j"));
        QVERIFY(user.run());
        QCOMPARE(edgesOf(*user.plot("edges")->plot().curves[0].table).size(), 20'000U);
        const Table waves = *user.plot("waves")->plot().curves[0].table;
        QCOMPARE(edgesOf(waves).size(), 20'000U);
        QVERIFY(worstError(waves, 0, [](double t) { return std::sin(2000 * M_PI * t); }) < 1e-9);
        QVERIFY(std::ranges::max(user.plot("peak")->plot().curves[0].table->columns[0].values) > 0.999);
    }

    void isNotHeldUpByRoundingNoise()
    {
        RunDriver user(sketch(R"j(t Clock
                                  noise Function {"expression": "sin(u)^2 + cos(u)^2 - 1"} <- t
                                  scope Scope <- noise)j"));
        QVERIFY(user.run());
        QVERIFY(user.plotted("scope").time.size() < 100'000);
    }

    void keepsLowsAndHighsPastItsBound()
    {
        BoundedTable rows({"a", "b"}, 5000);
        for (int row = 0; row < 1'000'000; ++row) {
            const double ripple = std::sin(row);
            rows.add(row, std::array{row % 100'000 == 777 ? 9 : ripple, row == 123'456 ? -9 : ripple});
            QVERIFY(rows.table().time.size() <= 5000);
        }
        const Table& table = rows.table();
        QVERIFY(rows.isThinned() && std::ranges::is_sorted(table.time));
        QCOMPARE(std::ranges::count(table.columns[0].values, 9), 10);
        const auto dip = std::ranges::min_element(table.columns[1].values) - table.columns[1].values.begin();
        QCOMPARE(table.time[dip], 123'456);
    }

    void fillsItsPlotsAndKeepsThemAfterStop()
    {
        RunDriver user(sketch(endless, {{"stop", 1e4}}));
        user.trigger("run");
        QTRY_VERIFY_WITH_TIMEOUT(user.reached("scope") > 0, 30'000);
        const double first = user.reached("scope");
        QTRY_VERIFY_WITH_TIMEOUT(user.reached("scope") > first, 30'000);
        user.trigger("stop");
        QVERIFY(user.waitUntilIdle());
        QVERIFY(user.reached("scope") > first && user.reached("scope") < 1e4);
        QCOMPARE(user.plot("scope")->shownRange(), (Range{0, 1e4}));
        QCOMPARE(user.status(), "Stopped.");
        QCOMPARE(user.tab(), "Plots (cut short)");
    }

    void keepsWhatCameBeforeAnError()
    {
        RunDriver user(sketch(R"j(t Clock
                                  root Function {"expression": "sqrt(4 - u)"} <- t
                                  scope Scope <- root)j"));
        QVERIFY(user.run());
        QVERIFY(user.notice().contains("root"));
        QVERIFY(std::abs(user.reached("scope") - 4) < 0.01);
    }

    void showsACircuitAsItGoesAndLeavesNoWorker()
    {
        {
            RunDriver user(slowCircuit());
            user.trigger("run");
            QTRY_VERIFY_WITH_TIMEOUT(user.reached("scope") > 2e-6, 60'000);
            QVERIFY(user.window.isBusy());
            const auto [low, high] = std::ranges::minmax(user.plot("scope")->plot().curves[0].table->columns[0].values);
            QVERIFY(std::abs(low) < 0.05 && std::abs(high - 0.9) < 0.05);
        }
        QVERIFY(waitpid(-1, nullptr, WNOHANG) == -1 && errno == ECHILD);
    }

    void probesAWireAndChangesNothing()
    {
        RunDriver user(sketch(lag));
        QVERIFY(user.run());
        const Table before = user.plotted("scope");
        const std::string file = user.text();
        QVERIFY(user.probe({"gain", "u"}));
        QCOMPARE(user.scene.selectedWires().size(), 1U);
        const Table error = user.plotted("Probe: sum");
        QVERIFY(std::abs(error.columns[0].values.back() - std::exp(-9)) < 1e-5);
        QCOMPARE(std::ranges::max(error.columns[0].values), 1);

        user.trigger("pinProbe");
        QVERIFY(user.probe({"x", "u"}));
        QVERIFY(user.probe({"sum", "u1"}));
        QVERIFY(user.run());
        QVERIFY(user.plot("Probe: sum") && user.plot("Probe: step") && !user.plot("Probe: gain"));
        QCOMPARE(user.scene.probeMarks().size(), 2U);
        QCOMPARE(user.text(), file);
        QCOMPARE(user.plotted("scope").columns[0].values.back(), before.columns[0].values.back());

        user.window.document().edit({}, [](Diagram& diagram) {
            std::ranges::find(diagram.wires, PortName{"gain", "u"}, &Wire::to)->name = "error";
        });
        QVERIFY(user.plot("Probe: error"));
        user.trigger("removeProbes");
        QVERIFY(!user.plot("Probe") && user.scene.probeMarks().empty());
    }

    void probesAWideWireInsideASubsystem()
    {
        Diagram outer = sketch("box Subsystem");
        outer.blocks[0].params.set("diagram", std::make_shared<const Diagram>(sketch(R"(a Constant {"value": 2}
                                                                                        b Clock
                                                                                        both Mux <- a b
                                                                                        triple Gain {"k": 3} <- both)")));
        RunDriver user(outer);
        user.window.document().openLevel({"box"});
        QVERIFY(user.probe({"triple", "u"}));
        const Table both = user.plotted("Probe: box/both");
        QCOMPARE(both.columns.at(0).values.back(), 2);
        QCOMPARE(both.columns.at(1).values.back(), 10);
        QCOMPARE(user.plot("Probe")->plot().curves[1].name, "both[2]");
        user.window.document().openLevel({});
        QVERIFY(user.scene.probeMarks().empty());
    }

    void rerunsLiveAndFailsQuietly()
    {
        RunDriver user(sketch(lag));
        user.trigger("live");
        QVERIFY(user.waitUntilIdle());
        user.plot("scope")->showRange({2, 3});
        for (const double k : {0.5, 0.4, 0.3, 0.2, 0.1})
            user.set("gain", "k", k);
        QVERIFY(user.waitUntilIdle());
        QVERIFY(std::abs(user.plotted("scope").columns[0].values.back() - (1 - std::exp(-0.9))) < 1e-5);
        QCOMPARE(user.plot("scope")->shownRange(), (Range{2, 3}));
        QCOMPARE(user.tab(), "Plots");

        user.select("step");
        user.set("gain", "k", "nonsense");
        QVERIFY(user.waitUntilIdle());
        QVERIFY2(user.status().contains("nonsense"), qPrintable(user.status()));
        QCOMPARE(user.notice(), "");
        QCOMPARE(user.scene.selectedBlocks(), edits::Names{"step"});
        QCOMPARE(user.tab(), "Plots (before your edits)");
    }

    void showsSomethingWhileEditsKeepComing()
    {
        RunDriver user(sketch(endless, {{"stop", 1e4}}));
        user.trigger("live");
        const auto showsALaterEdit = [&, amplitude = 1]() mutable {
            user.set("sine", "amplitude", ++amplitude);
            // The first run's integral stays under 1/(1000π).
            return user.reached("scope") > 0 &&
                   std::ranges::max(user.plot("scope")->plot().curves[0].table->columns[0].values) > 5e-4;
        };
        QVERIFY(QTest::qWaitFor(showsALaterEdit, 30'000));
        user.set("sine", "amplitude", 0);
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.reached("scope"), 1e4);
    }

    void offersTrainOnTheSlowestBlock()
    {
        Diagram diagram = slowCircuit();
        diagram.simulation.set("stop", 1e-5);
        RunDriver user(diagram);
        user.trigger("profile");
        QVERIFY(user.waitUntilIdle());
        user.trigger("arrange");
        const QGraphicsItem* badge = user.scene.blockItem("cell")->childItems().at(0);
        user.click(user.canvas.mapFromScene(badge->sceneBoundingRect().center()));
        const auto* tabs = user.window.findChild<QTabWidget*>();
        QCOMPARE(tabs->tabText(tabs->currentIndex()), "Surrogate");
        QVERIFY(user.window.isBusy());
    }
};

QTEST_MAIN(RunningTest)
#include "running_test.moc"
