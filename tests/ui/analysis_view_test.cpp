#include "tests/support/diagrams.h"
#include "tests/support/window_driver.h"
#include "ui/analysis/analysis_view.h"
#include "ui/common/theme.h"

#include <QComboBox>
#include <QLabel>
#include <QProcess>
#include <QTemporaryDir>
#include <QToolButton>

#include <numbers>

using namespace understudy;
using testing::sketch;

namespace {

/// A tank with h′ = u − √h, which starts at h = 1.
Diagram tank()
{
    return sketch(R"j(u Inport
                      net Sum {"signs": "+-"} <- u outflow
                      level Integrator {"x0": 1} <- net
                      outflow Function {"expression": "sqrt(u)"} <- level
                      h Outport <- level)j");
}

Diagram forced(double stop)
{
    return sketch(R"j(s Sine
                      dear Function {"expression": "sin(exp(cos(tanh(u))))"} <- s
                      x Integrator <- dear
                      y Outport <- x)j",
                  {{"stop", stop}});
}

class AnalysisDriver : public WindowDriver {
public:
    explicit AnalysisDriver(Diagram diagram) { window.document().reset(std::move(diagram)); }

    template <class Widget>
    Widget* part(const char* name) const
    {
        return window.findChild<AnalysisView*>()->findChild<Widget*>(name);
    }

    QString cell(const char* list, int row, int column) const
    {
        const QTreeWidgetItem* item = part<QTreeWidget>(list)->topLevelItem(row);
        return item ? item->text(column) : "no such row; " + notice();
    }

    [[nodiscard]] bool submit(const char* field, const QString& text) const
    {
        part<QLineEdit>(field)->setText(text);
        QTest::keyClick(part<QLineEdit>(field), Qt::Key_Return);
        return waitUntilIdle();
    }
};

} // namespace

class AnalysisViewTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void initTestCase() { applyTheme(); }

    void showsTheSteadyState()
    {
        AnalysisDriver user(tank());
        user.trigger("steady");
        QVERIFY(user.submit("inport u", "3")); // It takes over from the analysis that is still running.
        QCOMPARE(user.cell("outputs", 0, 1), "9");
        QCOMPARE(user.cell("states", 0, 0), "level");
        QVERIFY(user.part<QLabel>("verdict")->text().contains("Stable"));

        QVERIFY(user.submit("inport u", "three"));
        QVERIFY(user.notice().contains("the value of u"));
        QVERIFY(user.submit("inport u", "-1"));
        QVERIFY2(user.notice().contains("found no steady state"), qPrintable(user.notice()));
        QVERIFY(!user.part<QTreeWidget>("outputs")->isVisible());
    }

    void drawsTheBodePlot()
    {
        AnalysisDriver user(tank());
        user.trigger("linearise");
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.cell("poles", 0, 0), "−0.5");

        QVERIFY(user.submit("inport u", "2"));
        QTest::keyClick(user.part<QComboBox>("moment"), Qt::Key_Down);
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.cell("poles", 0, 0), "−0.25");
        QCOMPARE(user.part<QLabel>("details")->text(), "DC gain h/u: 4");
        const Plot& gain = user.part<PlotWidget>("gain")->plot();
        const auto exact = [](double decades) {
            return -20 * std::log10(std::hypot(0.25, 2 * std::numbers::pi * std::pow(10, decades)));
        };
        QVERIFY(gain.xIsLog);
        QCOMPARE_LT(testing::worstError(*gain.curves.at(0).table, 0, exact), 1e-9);

        user.canvas.reveal("level");
        user.enter("x0", "2");
        const auto* tabs = user.window.findChild<QTabWidget*>();
        QCOMPARE(tabs->tabText(tabs->currentIndex()), "Analysis (before your edits)");
    }

    void leadsFromTheTimeSharesToTraining()
    {
        AnalysisDriver user(forced(100));
        user.trigger("profile");
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.cell("shares", 0, 0), "dear");
        QCOMPARE(user.scene.blockItem("dear")->childItems().size(), 1);
        QCOMPARE(user.scene.blockItem("y")->childItems().size(), 0);

        auto* list = user.part<QTreeWidget>("shares");
        QTest::mouseClick(list->viewport(), Qt::LeftButton, {}, list->visualItemRect(list->topLevelItem(1)).center());
        QCOMPARE(user.scene.selectedBlocks(), edits::Names{user.cell("shares", 1, 0).toStdString()});
        QTest::mouseClick(list->itemWidget(list->topLevelItem(0), list->columnCount() - 1), Qt::LeftButton);
        QCOMPARE(user.scene.selectedBlocks(), edits::Names{"dear"});
        const auto* tabs = user.window.findChild<QTabWidget*>();
        QCOMPARE(tabs->tabText(tabs->currentIndex()), "Surrogate");
        user.trigger("stop");
        QVERIFY(user.waitUntilIdle());
    }

    void cancels()
    {
        AnalysisDriver user(forced(1e7));
        user.trigger("profile");
        auto* button = user.part<QPushButton>("analyseButton");
        QCOMPARE(button->text(), "Cancel");
        QTest::mouseClick(button, Qt::LeftButton);
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.window.findChild<QLabel*>("status")->text(), "Stopped.");
        QVERIFY(!user.part<QTreeWidget>("shares")->isVisible());
    }

    void worksFromTheCommandLine()
    {
        const QTemporaryDir folder;
        writeDiagram(tank(), folder.filePath("tank.diagram").toStdString());
        writeDiagram(forced(100), folder.filePath("forced.diagram").toStdString());
        const auto call = [&](const QString& line) {
            QProcess process;
            process.setWorkingDirectory(folder.path());
            process.start(qEnvironmentVariable("UNDERSTUDY_PROGRAM"), line.split(' '));
            process.waitForFinished();
            return QString(process.readAllStandardOutput() + process.readAllStandardError()).remove(' ');
        };
        QVERIFY(call("profile forced.diagram --json").contains(R"("blocks":[{"block":"dear")"));
        QVERIFY(call("steady tank.diagram --inport u=3").contains("\nlevel9\n"));
        const QString model = call("linearize tank.diagram --set level.x0=4 --json --out bode.csv --plot bode.png");
        QVERIFY2(model.contains(R"("A":[[-0.25]],"B":[[1]],"C":[[1]],"D":[[0]],"dc_gain":{"h/u":4})"),
                 qPrintable(model));
        QFile bode(folder.filePath("bode.csv"));
        QVERIFY(bode.open(QIODevice::ReadOnly));
        QCOMPARE(bode.readLine(), "frequency,h/u.gain_db,h/u.phase_deg\n");
        QCOMPARE(QImage(folder.filePath("bode.png")).width(), 1280);
    }
};

QTEST_MAIN(AnalysisViewTest)
#include "analysis_view_test.moc"
