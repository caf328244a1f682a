#include "core/diagram/diagram_file.h"
#include "core/study/compare.h"
#include "core/study/shelf.h"
#include "core/surrogate/surrogate.h"
#include "tests/support/diagrams.h"
#include "tests/support/window_driver.h"
#include "ui/common/theme.h"
#include "ui/training/advanced_dialog.h"
#include "ui/training/library_view.h"

#include <QComboBox>
#include <QLabel>
#include <QSpinBox>
#include <QTemporaryDir>

using namespace understudy;

namespace {

const char* const lagLines = R"(
    in BitStream {"bits": "010011010", "bit_time": 3, "rise": 0.05}
    lag Equations {"inputs": ["u"], "states": [{"name": "x", "x0": 0, "der": "2*u - x - x^3"}],)"
                             R"( "outputs": [{"name": "y", "value": "x"}]} <- in
    y Outport <- lag)";

class Trainee : public WindowDriver {
public:
    Trainee()
    {
        Diagram diagram = testing::sketch(lagLines, {{"stop", 27}});
        for (double x = 0; Block & block : diagram.blocks)
            block.at = {x += 180, 0};
        window.document().reset(diagram);
    }

    QPushButton* button(const char* name) const { return window.findChild<QPushButton*>(name); }
    void press(const char* name) const { QTest::mouseClick(button(name), Qt::LeftButton); }
    const std::string& swapped() { return diagram().find("lag")->surrogate; }
    bool looksHandedBack() const { return scene.blockItem("lag")->figure().handedBack(); }

    [[nodiscard]] bool train(const char* candidate, double percent)
    {
        canvas.reveal("lag");
        trigger("trainAdvanced");
        auto* dialog = window.findChildren<AdvancedDialog*>().back();
        auto* choice = dialog->findChild<QComboBox*>("candidate");
        choice->setCurrentIndex(choice->findData(candidate));
        dialog->findChild<QDoubleSpinBox*>("target")->setValue(percent);
        QTest::keyClick(dialog, Qt::Key_Return);
        window.activateWindow();
        return waitUntilIdle();
    }

    QString report() const
    {
        QStringList lines;
        for (const QLabel* label : window.findChild<QTabWidget*>()->currentWidget()->findChildren<QLabel*>())
            lines.append(label->text());
        return lines.join('\n');
    }

    QTreeWidget* openLibrary() const
    {
        window.findChild<QTabWidget*>()->setCurrentWidget(window.findChild<LibraryView*>());
        return window.findChild<QTreeWidget*>("libraryList");
    }
};

} // namespace

class TrainingTest : public QObject {
    Q_OBJECT
    std::optional<QTemporaryDir> m_home;

private Q_SLOTS:
    void initTestCase() { applyTheme(); }
    void init() { qputenv("UNDERSTUDY_HOME", m_home.emplace().path().toUtf8()); }

    void aMissIsUsableOnlyOnceAccepted()
    {
        Trainee user;
        QVERIFY(user.train("linear", 0.5));
        QVERIFY2(user.report().contains("Misses the target of 0.5 %"), qPrintable(user.report()));
        QVERIFY(!user.action("swap")->isEnabled());
        QVERIFY(shelvedSurrogates().empty());

        QVERIFY(user.button("swapButton")->text().startsWith("Accept"));
        user.press("swapButton");
        QVERIFY(readSurrogate(user.swapped()).description.starts_with("linear"));
        QVERIFY(!shelvedSurrogates().at(0).metTarget);
        QVERIFY(user.run());
        QCOMPARE(user.notice(), "");
    }

    void oneClickExtendsAfterAHandBack()
    {
        Trainee user;
        QVERIFY(user.train("refined", 2));
        for (const char* words : {"In the worst of 32", "for itself", "Candidates", "u from"})
            QVERIFY2(user.report().contains(words), words);
        user.trigger("swap");
        const std::string first = user.swapped();
        user.canvas.reveal("in");
        user.enter("high", "-1");
        QVERIFY(user.run());
        QVERIFY(user.looksHandedBack());
        QVERIFY2(user.notice().contains("input \"u\" is"), qPrintable(user.notice()));

        user.press("offerButton");
        QVERIFY(user.waitUntilIdle());
        QVERIFY(!user.swapped().empty() && user.swapped() != first);
        for (const char* high : {"-1", "1"}) {
            user.enter("high", high);
            QVERIFY(user.run());
            QCOMPARE(user.notice(), "");
            QVERIFY(!user.looksHandedBack());
        }
    }

    void extendsABlockInsideASubsystem()
    {
        const QTemporaryDir temporary;
        const std::filesystem::path folder = temporary.path().toStdString();
        create_directory(folder / "parts");
        Trainee user;
        saveSurrogate(trainSurrogate(user.diagram(), {}, {.block = "lag", .candidate = "refined"}, standardBlocks()),
                      folder / "parts/lag.surrogate");
        Diagram inner = user.diagram();
        *inner.find("in") = {"in", "Inport"};
        inner.find("lag")->surrogate = "lag.surrogate";
        writeDiagram(inner, folder / "parts/inner.diagram");
        Diagram outer = user.diagram();
        outer.file = folder / "outer.diagram";
        outer.blocks[1] = {"box", "Subsystem", {{"file", "parts/inner.diagram"}}};
        outer.wires = {{{"in", "y"}, {"box", "in"}}, {{"box", "y"}, {"y", "u"}}};
        outer.find("in")->params.set("high", -1);
        user.window.document().reset(outer);
        QVERIFY(user.run());
        QVERIFY2(user.notice().contains("surrogate of box/lag"), qPrintable(user.notice()));
        QVERIFY(user.button("offerButton")->isVisible());

        user.press("offerButton");
        QVERIFY(user.waitUntilIdle());
        QCOMPARE(user.button("swapButton")->text(), "Swap Out");
        user.window.document().save(outer.file);
        QCOMPARE(readDiagram(folder / "parts/inner.diagram").find("lag")->surrogate, "lag.surrogate");
        QVERIFY(exists(folder / "outer-box-lag.surrogate"));
        remove_all(shelfFolder());
        for (const char* high : {"-1", "1"}) {
            const RunOptions options{.sets = {{"in.high", high}}};
            QVERIFY(compareDiagram(readDiagram(outer.file), options, standardBlocks()).inEnvelope);
        }
    }

    void theLibraryOutlivesTheDiagram()
    {
        QVERIFY(Trainee().train("cellular", 2));
        Trainee user;
        QTreeWidget* list = user.openLibrary();
        QCOMPARE(list->topLevelItemCount(), 1);
        QCOMPARE(list->topLevelItem(0)->text(0), "lag");
        QVERIFY(user.report().contains("only at 0 and 1"));
        user.press("librarySwap");
        QVERIFY(readSurrogate(user.swapped()).description.starts_with("cellular"));
        QVERIFY(!user.button("libraryDelete")->isEnabled());
        user.trigger("undo");

        user.window.document().edit("Change", [](Diagram& diagram) {
            diagram.find("lag")->params.set("outputs", parseJson(R"([{"name": "y", "value": "2*x"}])"));
        });
        QVERIFY(!user.button("librarySwap")->isVisible());
        QVERIFY2(user.report().contains("does not fit"), qPrintable(user.report()));

        user.press("libraryPlace");
        user.window.document().edit("Wire", [](Diagram& diagram) {
            edits::connect(diagram, {{"in", "y"}, {"surrogate", "u"}});
            edits::connect(diagram, {{"surrogate", "y"}, {"y", "u"}});
        });
        const QTemporaryDir folder;
        user.triggerWithFile("save", folder.filePath("lag.diagram"));
        QVERIFY(user.actAndAnswer([&] { user.press("libraryDelete"); }, QMessageBox::Yes));
        QCOMPARE(list->topLevelItemCount(), 0);
        QVERIFY(user.run());
        QCOMPARE(user.notice(), "");
        // The lag as it was learned settles where 2 = x + x³.
        QVERIFY(std::abs(std::ranges::max(user.plotted("Outports").columns.at(0).values) - 1) < 0.02);
    }
};

QTEST_MAIN(TrainingTest)
#include "training_test.moc"
