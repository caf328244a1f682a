#include "core/store/library.h"
#include "core/study/selector/user_weights.h"
#include "tests/support/contests.h"
#include "tests/support/diagrams.h"
#include "tests/support/window_driver.h"
#include "ui/common/theme.h"
#include "ui/selector/selector_view.h"
#include "ui/selector/solver_view.h"

#include <QComboBox>
#include <QLabel>
#include <QTabBar>
#include <QTemporaryDir>

using namespace understudy;

namespace {

template <class View>
class ViewDriver : public WindowDriver {
public:
    void open()
    {
        auto* tabs = window.findChild<QTabWidget*>();
        QTest::mouseClick(tabs->tabBar(), Qt::LeftButton, {}, tabs->tabBar()->tabRect(tabs->indexOf(view)).center());
    }

    template <class Widget>
    Widget* part(const char* name) const
    {
        return view->template findChild<Widget*>(name);
    }

    QString label(const char* name) const { return part<QLabel>(name)->text(); }
    void press(const char* name) const { QTest::mouseClick(part<QPushButton>(name), Qt::LeftButton); }

    QString cell(const char* list, int row, int column) const
    {
        const QTreeWidgetItem* item = part<QTreeWidget>(list)->topLevelItem(row);
        return item ? item->text(column) : "no such row";
    }

    [[nodiscard]] bool finish() const
    {
        return QTest::qWaitFor([this] { return !view->isBusy(); }, 300'000);
    }

    View* view = window.findChild<View*>();
};

} // namespace

class SelectorViewTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_home;

private Q_SLOTS:
    void initTestCase() { applyTheme(); }
    void init() { qputenv("UNDERSTUDY_HOME", m_home.emplace().path().toUtf8()); }

    void showsTheSwitchOfARunThatTurnsStiff()
    {
        ViewDriver<SolverView> user;
        user.window.document().reset(testing::sketch(R"j(s Sine
            rate Function {"inputs": ["s", "x"], "expression": "if(t < 5, 1, 1e7) * (s - x)"} <- s x
            x Integrator <- rate
            y Outport <- x)j"));
        user.open();
        QVERIFY(user.part<QLabel>("solverHint")->isVisible());
        QVERIFY(user.run());
        auto* timeline = user.part<QTreeWidget>("timeline");
        QVERIFY2(timeline->isVisible(), qPrintable(user.notice()));
        QCOMPARE(user.cell("timeline", 0, 1), "Differential equations");
        QCOMPARE(user.cell("decisions", 0, 1), "0 s");
        QCOMPARE(user.part<QTreeWidget>("features")->topLevelItemCount(), std::ssize(odeClass().features));

        const QRect bar = timeline->visualRect(timeline->model()->index(0, 2));
        const auto explanationAt = [&](int percent) {
            QTest::mouseClick(timeline->viewport(), Qt::LeftButton, {},
                              {bar.left() + bar.width() * percent / 100, bar.center().y()});
            return user.label("why");
        };
        QVERIFY2(explanationAt(25).startsWith("dop"), qPrintable(user.label("why")));
        QVERIFY2(explanationAt(80).contains(QRegularExpression("^(rosenbrock|bdf)")), qPrintable(user.label("why")));

        user.window.document().reset({});
        QVERIFY(user.part<QLabel>("solverHint")->isVisible());
    }

    void offersToMeasureAndCanBeCancelled()
    {
        ViewDriver<SelectorView> user;
        user.open();
        QVERIFY(user.part<QPushButton>("measure")->isVisible());
        QVERIFY(!user.part<QPushButton>("reset")->isEnabled());
        user.press("retrain");
        QTRY_VERIFY_WITH_TIMEOUT(user.label("message").contains('%'), 60'000);
        user.press("cancel");
        QVERIFY(user.finish());
        QCOMPARE(user.label("message"), "Cancelled.");
        QVERIFY(!std::filesystem::exists(userWeightsFile()));

        user.view->setOptions({.classes = {ProblemClass::Linear}, .every = 50});
        user.press("measure");
        QVERIFY(user.finish());
        user.part<QComboBox>("class")->setCurrentText("Linear systems");
        QVERIFY(user.part<PlotWidget>("figure1")->isVisible());
        QCOMPARE(user.part<PlotWidget>("figure1")->plot().curves.at(0).table->time.size(), 20U);
        QVERIFY(user.label("weights").contains("shipped"));
    }

    void retrainsAndReturnsToTheShippedWeights()
    {
        Library library;
        for (const ProblemClass problemClass : problemClasses)
            storeTimings(library, std::array{testing::contestsSplitAt(problemClass, 0.5)}, {});
        ViewDriver<SelectorView> user;
        user.view->setOptions({.reuseTimings = true});
        user.open();
        user.press("retrain");
        QVERIFY(user.finish());
        QVERIFY2(user.label("weights").startsWith("Your weights, trained"), qPrintable(user.label("message")));
        QCOMPARE(user.cell("totals", 0, 1), "200");
        QCOMPARE(user.cell("totals", 0, 4), "200 ms");
        QCOMPARE(user.cell("totals", 0, 6), "0 %");
        // These problems follow one feature exactly, so each held-out one lies on the sigmoid.
        const Table& heldOut = *user.part<PlotWidget>("figure3")->plot().curves.at(1).table;
        QCOMPARE(heldOut.time.size(), 200U);
        for (std::size_t k = 0; k < heldOut.time.size(); ++k)
            QVERIFY(std::abs(heldOut.columns[0].values[k] - 1 / (1 + std::exp(heldOut.time[k]))) < 0.02);

        user.press("reset");
        QCOMPARE(user.label("weights"), "The shipped weights are in use.");
        QVERIFY(!std::filesystem::exists(userWeightsFile()));
    }
};

QTEST_MAIN(SelectorViewTest)
#include "selector_view_test.moc"
