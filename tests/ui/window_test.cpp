#include "core/store/files.h"
#include "tests/support/window_driver.h"
#include "ui/common/theme.h"
#include "ui/entry_points.h"

#include <QLabel>
#include <QTemporaryDir>

#include <cmath>

using namespace understudy;

namespace {

double valueAt(const Table& table, double time)
{
    return Waveform::throughPoints(table.time, table.columns.at(0).values).at(time);
}

double largestDifference(const Table& a, const Table& b)
{
    const Waveform first = Waveform::throughPoints(a.time, a.columns.at(0).values);
    const Waveform second = Waveform::throughPoints(b.time, b.columns.at(0).values);
    double largest = 0;
    for (const double time : a.time)
        largest = std::max(largest, std::abs(first.at(time) - second.at(time)));
    return largest;
}

/// A step into an integrator with negative feedback, so that y = 1 − exp(1 − t) after t = 1.
void buildLag(WindowDriver& user)
{
    user.drop("Step", {80, 100});
    user.drop("Sum", {220, 100});
    user.enter("signs", "+-");
    user.drop("Integrator", {380, 100});
    user.drop("Scope", {560, 100});
    user.wire({"step", "y"}, {"sum", "u1"});
    user.drag(user.pixelOf({"integrator", "u"}, false), user.pixelOf("sum"));
    user.wire({"integrator", "y"}, {"scope", user.window.document().info("scope").ports.inputs.at(0)});
    user.wire({"integrator", "y"}, {"sum", "u2"});
}

bool formShows(const WindowDriver& user, const QString& text)
{
    const auto labels = user.window.findChild<Inspector*>()->findChildren<QLabel*>();
    return std::ranges::any_of(labels, [&](const QLabel* label) { return label->text().contains(text); });
}

} // namespace

class WindowTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase()
    {
        qputenv("UNDERSTUDY_HOME", m_home.path().toUtf8());
        applyTheme();
    }

    void opensExamplesAndShowsTheirSinks()
    {
        WindowDriver user;
        user.trigger("bouncing_ball");
        QVERIFY(user.diagram().file.empty());
        QVERIFY(user.run());
        // The seventh landing is at 9.86 s, and the eighth at 10.45 s.
        QCOMPARE(user.scene.blockItem("count")->figure().reading(), "7");
        user.trigger("lorenz");
        QVERIFY(user.run());
        const auto plots = user.window.findChildren<PlotWidget*>();
        const auto xy = std::ranges::find(plots, "butterfly", [](const PlotWidget* one) { return one->plot().title; });
        QVERIFY(xy != plots.end() && (*xy)->plot().xColumn == 0U);
        QCOMPARE(user.plotted("butterfly").columns.at(0).values, user.plotted("Outports").columns.at(0).values);
    }

    void trainsSwapsSavesAndReopensAnInverter()
    {
        const QTemporaryDir folder;
        WindowDriver user;
        user.enter("stop", "20u");
        user.drop("BitStream", {100, 100});
        user.enter("bits", "010011010");
        user.enter("bit_time", "20u/9");
        user.enter("high", "1.8");
        user.enter("rise", "10n");
        user.drop("Inverter", {280, 100});
        user.enter("cload", "150p");
        user.drop("Outport", {460, 100});
        user.wire({"bit_stream", "y"}, {"inverter", "u"});
        user.wire({"inverter", "y"}, {"outport", "u"});

        QVERIFY(user.run());
        const Table real = user.plotted("Outports");
        QVERIFY(std::abs(valueAt(real, 0) - 1.8) < 0.01);
        QVERIFY(std::abs(valueAt(real, 20e-6 * 59 / 90)) < 0.01); // Late in the two ones in a row.

        user.select("inverter");
        QVERIFY(!user.action("swap")->isEnabled());
        user.trigger("train");
        QTest::mouseClick(user.window.findChild<QPushButton*>("cancelButton"), Qt::LeftButton);
        QVERIFY(user.waitUntilIdle());
        QVERIFY(!user.action("swap")->isEnabled());
        user.trigger("train");
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.notice(), "");
        const auto figures = user.window.findChild<QTabWidget*>()->currentWidget()->findChildren<PlotWidget*>();
        QCOMPARE(figures.size(), 4);
        for (const PlotWidget* figure : figures)
            QVERIFY(figure->isVisible() && !figure->plot().curves.empty());

        auto* swapButton = user.window.findChild<QPushButton*>("swapButton");
        QCOMPARE(swapButton->text(), "Swap In");
        const std::string unswapped = user.text();
        const QImage realLook = user.canvas.grab().toImage();
        QTest::mouseClick(swapButton, Qt::LeftButton);
        QVERIFY(user.canvas.grab().toImage() != realLook);
        QVERIFY(user.run());
        QCOMPARE(user.notice(), "");
        const Table swapped = user.plotted("Outports");
        QVERIFY(largestDifference(real, swapped) > 0);
        QVERIFY(largestDifference(real, swapped) < 0.02 * 1.8);
        user.trigger("swap");
        QCOMPARE(user.text(), unswapped);
        user.trigger("undo");

        // Another's file has the name that the surrogate would take.
        const std::filesystem::path project = folder.filePath("project").toStdString();
        std::filesystem::create_directory(project);
        writeFile(project / "cell-inverter.surrogate", "someone else's");
        user.triggerWithFile("save", folder.filePath("project/cell"));
        QVERIFY(!user.window.isWindowModified());
        QCOMPARE(readText(project / "cell-inverter.surrogate", 100), "someone else's");
        QCOMPARE(user.diagram().find("inverter")->surrogate, "cell-inverter-2.surrogate");

        std::filesystem::rename(project, folder.filePath("moved").toStdString());
        WindowDriver later;
        later.triggerWithFile("open", folder.filePath("moved/cell.diagram"));
        QVERIFY(later.run());
        QCOMPARE(largestDifference(swapped, later.plotted("Outports")), 0);
        later.triggerWithFile("saveAs", folder.filePath("copy.diagram"));
        QVERIFY(later.run());
        QCOMPARE(largestDifference(swapped, later.plotted("Outports")), 0);

        later.trigger("compare");
        QVERIFY(later.waitUntilIdle());
        QCOMPARE(later.notice(), "");

        later.select("bit_stream");
        later.enter("high", "3");
        QVERIFY(later.run());
        QVERIFY2(later.notice().contains("The real block ran"), qPrintable(later.notice()));
    }

    void runsAFeedbackLoop()
    {
        WindowDriver user;
        buildLag(user);
        user.click({20, 300});
        user.type("stop", "3"); // Run takes in what is still being typed.
        QVERIFY(user.run());
        const Table shown = user.plotted("scope");
        QCOMPARE(shown.time.back(), 3);
        QVERIFY(std::abs(shown.columns.at(0).values.back() - (1 - std::exp(-2))) < 1e-5);

        const auto* tabs = user.window.findChild<QTabWidget*>();
        user.trigger("arrange");
        QCOMPARE(tabs->tabText(0), "Plots");
        user.enter("stop", "4");
        QCOMPARE(tabs->tabText(0), "Plots (before your edits)");
    }

    void everyGestureIsOneUndoStep()
    {
        WindowDriver user;
        buildLag(user);
        const auto midWire = [&] {
            return (user.pixelOf({"integrator", "u"}, false) + user.pixelOf({"sum", "y"}, true)) / 2;
        };
        const std::vector<std::function<void()>> gestures{
            [&] { user.drop("Gain", midWire()); },
            [&] { user.enter("k", "2*tau"); },
            [&] { user.enter("blockName", "loop gain"); },
            [&] { user.drag(user.pixelOf("step"), user.pixelOf("step") + QPoint(0, 60)); },
            [&] { QTest::keyClick(&user.canvas, Qt::Key_Down); },
            [&] { user.trigger("duplicate"); },
            [&] {
                user.wire({"step2", "y"}, {"sum", "u1"});
            },
            [&] {
                user.click(user.pixelOf({"sum", "u2"}, false) - QPoint(10, 0)), user.trigger("delete");
            },
            [&] {
                user.click({700, 300}), user.enter("newValue", "tau = 0.5");
            },
            [&] { user.enter("tau", "3"); },
            [&] { user.enter("rtol", "1e-8"); },
            [&] {
                user.drag({170, 30}, {440, 160}), user.trigger("cut");
            },
            [&] { user.trigger("paste"); },
            [&] {
                QTest::mouseDClick(user.canvas.viewport(), Qt::LeftButton, {}, {700, 300});
                QTest::keyClicks(user.window.focusWidget(), "sin");
                QTest::keyClick(user.window.focusWidget(), Qt::Key_Return);
            },
            [&] { user.trigger("arrange"); },
        };
        std::vector<std::string> history{user.text()};
        for (const auto& gesture : gestures) {
            gesture();
            QVERIFY2(user.text() != history.back(), qPrintable(QString("gesture %1").arg(history.size())));
            history.push_back(user.text());
        }
        QVERIFY(user.diagram().find("sine"));
        const std::vector<Wire> pasted{{{"loop gain", "y"}, {"integrator", "u"}}, {{"sum", "y"}, {"loop gain", "u"}}};
        QVERIFY(user.diagram().wires == pasted);
        for (std::size_t step = gestures.size(); step-- > 0;) {
            user.trigger("undo");
            QCOMPARE(user.text(), history[step]);
            QCOMPARE(user.scene.items().size(), std::ssize(user.diagram().blocks) + std::ssize(user.diagram().wires));
        }
        for (std::size_t step = 1; step < history.size(); ++step) {
            user.trigger("redo");
            QCOMPARE(user.text(), history[step]);
        }
    }

    void formChecksAsYouType()
    {
        WindowDriver user;
        user.enter("newValue", "tau = 0.25");
        user.drop("Gain", {100, 100});
        user.type("k", "1/taux");
        QVERIFY(formShows(user, "nknown name"));
        user.type("k", "1/tau");
        QVERIFY(formShows(user, "= 4"));
        QVERIFY(user.diagram().find("gain")->params.empty());
        user.trigger("arrange");
        user.drop("Step", {300, 100});
        QVERIFY(*user.diagram().find("gain")->params.find("k") == Value("1/tau"));
        user.enter("blockName", "gain");
        QVERIFY(formShows(user, "another block is named"));
        QVERIFY(user.diagram().find("step"));
    }

    void everyTypeHasAFigureAndAForm()
    {
        WindowDriver user;
        for (const BlockType& type : standardBlocks().types()) {
            user.drop(QString::fromStdString(type.name), {300, 200});
            QCOMPARE(user.diagram().blocks.at(0).type, type.name);
            for (const ParamSpec& spec : type.params)
                QVERIFY2(spec.name == "diagram" || user.field<QWidget>(spec.name.c_str()), spec.name.c_str());
            user.window.grab();
            user.trigger("delete");
        }
    }

    void anErrorSelectsItsBlock()
    {
        WindowDriver user;
        buildLag(user);
        user.drop("Gain", {300, 300});
        user.select("step");
        QVERIFY(user.run());
        QVERIFY2(user.notice().contains("gain"), qPrintable(user.notice()));
        QVERIFY(user.scene.selectedBlocks() == edits::Names{"gain"});
        QVERIFY(user.scene.blockItem("gain")->isFaulty());
    }

    void stopEndsALongRun()
    {
        WindowDriver user;
        user.enter("stop", "1e8");
        user.enter("max_step", "0.01");
        buildLag(user);
        user.trigger("run");
        QTest::qWait(100);
        QVERIFY(!user.action("run")->isEnabled());
        user.trigger("stop");
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.window.findChild<QLabel*>("status")->text(), "Stopped.");
    }

    void opensABrokenDiagramForRepair()
    {
        const QTemporaryDir folder;
        const std::filesystem::path file = folder.filePath("broken.diagram").toStdString();
        writeFile(file, R"({"format": 1, "blocks": [
            {"name": "a", "type": "Warp", "params": {"speed": [9, {"x": 1}]}, "at": [0, 0]},
            {"name": "b", "type": "Sum", "params": {"signs": 7}, "at": [203, 0]}],
            "wires": [["a.out", "b.u3"], ["b.y", "a.in"], ["gone.y", "b.u1"]]})");
        const Diagram before = readDiagram(file);
        WindowDriver user;
        user.window.open(file);
        QVERIFY(user.scene.blockItem("a")->isFaulty() && user.scene.blockItem("b")->isFaulty());
        QVERIFY(user.scene.findPort({"a", "out"}, true) && user.scene.findPort({"b", "u3"}, false));
        user.select("a");
        user.select("b");
        user.trigger("save");
        QVERIFY(readDiagram(file) == before);
    }

    void asksBeforeLosingWork()
    {
        const QTemporaryDir folder;
        WindowDriver user;
        QVERIFY(!user.triggerAndAnswer("new", QMessageBox::Cancel));
        user.drop("Gain", {100, 100});
        QVERIFY(user.triggerAndAnswer("quit", QMessageBox::Cancel));
        QVERIFY(user.window.isVisible());

        std::filesystem::create_directory(folder.filePath("gone").toStdString());
        user.triggerWithFile("save", folder.filePath("gone/a.diagram"));
        user.drop("Step", {300, 100});
        const std::filesystem::path changed = folder.filePath("gone/a.diagram").toStdString();
        writeFile(changed, readText(changed, 1000) + "\n");
        QVERIFY(user.triggerAndAnswer("save", QMessageBox::Cancel));
        QCOMPARE(readDiagram(changed).blocks.size(), 1);

        std::filesystem::remove_all(folder.filePath("gone").toStdString());
        QVERIFY(user.triggerAndAnswer("new", QMessageBox::Save));
        QVERIFY(user.notice().startsWith("Not saved"));
        QCOMPARE(user.diagram().blocks.size(), 2);
        QVERIFY(user.triggerAndAnswer("new", QMessageBox::Discard));
        QVERIFY(user.diagram().blocks.empty());
    }

    void savesTheFiguresAsAPicture()
    {
        const QTemporaryDir folder;
        const Table truth{{0, 1, 2}, {{"y", {0, 1, 0}}}};
        const Assessment assessment{.outputs = {{"y"}}, .shown = {{}, truth, truth}, .errors = {0, 0, 0}};
        saveFigures(assessment, folder.filePath("p.png").toStdString());
        const QImage picture(folder.filePath("p.png"));
        // The prediction peaks at the top of the middle of the first figure.
        bool found = false;
        for (int x = picture.width() / 5; x < picture.width() / 3; ++x)
            found = found || picture.pixelColor(x, picture.height() / 10).hsvSaturation() > 100;
        QVERIFY(found);
    }

private:
    QTemporaryDir m_home;
};

QTEST_MAIN(WindowTest)
#include "window_test.moc"
