#include "core/store/files.h"
#include "core/store/table_file.h"
#include "tests/support/measurements.h"
#include "tests/support/window_driver.h"
#include "ui/common/theme.h"
#include "ui/training/data_dialog.h"
#include "ui/training/data_page.h"

#include <QLabel>
#include <QSpinBox>
#include <QTemporaryDir>

using namespace understudy;
using namespace understudy::testing;

namespace {

class DataDriver : public WindowDriver {
public:
    QPushButton* button(const char* name) const { return window.findChild<QPushButton*>(name); }

    void pressAndChoose(const char* name, const QString& file)
    {
        QTimer::singleShot(0, &window, [&] {
            auto* dialog = window.findChild<QFileDialog*>();
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(file);
            static_cast<QDialog*>(dialog)->accept();
        });
        button(name)->click();
    }

    QTreeWidgetItem* column(const QString& name) const
    {
        return window.findChild<DataDialog*>()->findChild<QTreeWidget*>()->findItems(name, Qt::MatchExactly).at(0);
    }

    [[nodiscard]] bool train(const QString& file, const QString& input, const QString& output)
    {
        trigger("trainFromData");
        pressAndChoose("addTables", file);
        column(input)->setCheckState(1, Qt::Checked);
        column(output)->setCheckState(2, Qt::Checked);
        button("trainOnData")->click();
        return waitUntilIdle();
    }

    QString report() const
    {
        QStringList texts;
        for (const QLabel* label : window.findChild<DataPage*>()->findChildren<QLabel*>()) {
            if (label->isVisible())
                texts.append(label->text());
        }
        return texts.join('\n');
    }

    /// The curves of the measured and the predicted output.
    std::vector<Curve> prediction() const
    {
        return window.findChild<DataPage*>()->findChild<PlotWidget*>()->plot().curves;
    }
};

} // namespace

class DataPageTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;

    QString saved(const QString& name, const Table& table) const
    {
        writeTable(table, m_folder.filePath(name).toStdString());
        return m_folder.filePath(name);
    }

private Q_SLOTS:
    void initTestCase()
    {
        QApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
        applyTheme();
    }

    void offersOnlyASoundChoice()
    {
        DataDriver driver;
        driver.trigger("trainFromData");
        driver.pressAndChoose("addTables", saved("first.csv", measure(heater(), {.rows = 40})));
        driver.column("u")->setCheckState(1, Qt::Checked);
        QVERIFY(!driver.button("trainOnData")->isEnabled());
        driver.column("y")->setCheckState(1, Qt::Checked);
        driver.column("y")->setCheckState(2, Qt::Checked);
        QCOMPARE(driver.window.findChild<DataDialog*>()->options().inputs, std::vector<std::string>{"u"});
        QVERIFY(driver.button("trainOnData")->isEnabled());

        writeFile(m_folder.filePath("prose.csv").toStdString(), "Nothing was measured.\n");
        driver.pressAndChoose("addTables", m_folder.filePath("prose.csv"));
        QVERIFY(driver.window.findChild<QLabel*>("dataNote")->text().contains("prose.csv"));
        QVERIFY(!driver.button("trainOnData")->isEnabled());
        driver.button("removeTable")->click();
        QVERIFY(driver.button("trainOnData")->isEnabled());
    }

    void trainsComparesAndPlaces()
    {
        DataDriver driver;
        QVERIFY(driver.train(saved("rig.csv", measure(heater(), {.rows = 250, .noise = 0.005})), "u", "y"));
        QVERIFY2(driver.report().contains("✓ RMS error within 10"), qPrintable(driver.report() + driver.notice()));

        // The same inputs, which are within the envelope, from another state.
        const Table other = measure(heater({0.1, 0.6}), {.rows = 120});
        driver.pressAndChoose("compareTable", saved("other.csv", other));
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(driver.report().contains("Against other.csv"));
        driver.window.findChild<QSpinBox*>("skippedRows")->setValue(20);
        QVERIFY(driver.waitUntilIdle());
        const std::vector<double> predicted = driver.prediction().back().table->columns[0].values;
        QCOMPARE(predicted.size(), other.time.size() - 20);
        QVERIFY(std::abs(predicted.front() - other.columns[2].values[20]) < 0.01);

        driver.pressAndChoose("compareTable", saved("alien.csv", {{0, 1}, {{"w", {0, 1}}}}));
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(driver.notice().contains("alien.csv"));
        QVERIFY(driver.button("placeButton")->isVisible());
        driver.button("placeButton")->click();
        const Block block = driver.diagram().blocks.at(0);
        QCOMPARE(block.type, "Surrogate");
        QCOMPARE(driver.window.document().info(block.name).ports.inputs, std::vector<std::string>{"u"});

        driver.triggerWithFile("compareWithData", m_folder.filePath("rig.csv"));
        QVERIFY(driver.waitUntilIdle());
        QVERIFY(driver.report().contains("Against rig.csv"));
        QVERIFY(!driver.button("placeButton")->isVisible());
    }

    void saysThatItMissed()
    {
        DataDriver driver;
        QVERIFY(driver.train(saved("random.csv", measure(heater(), {.rows = 150, .hold = 1})), "u", "v"));
        QVERIFY(driver.report().contains("✗ Misses"));
        QCOMPARE(driver.button("placeButton")->text(), "Accept This Error and Place");
        QVERIFY(driver.diagram().blocks.empty());
    }
};

QTEST_MAIN(DataPageTest)
#include "data_page_test.moc"
