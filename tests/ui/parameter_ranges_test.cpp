#include "ui/training/advanced_dialog.h"

#include <QDialogButtonBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QTest>

using namespace understudy;

class ParameterRangesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void panelTakesRangesOrSaysWhyNot()
    {
        AdvancedDialog dialog({.block = "inverter", .vary = {{"wn", 1, 2}}}, nullptr);
        dialog.show();
        auto* field = dialog.findChild<QLineEdit*>("vary");
        QPushButton* train = dialog.findChild<QDialogButtonBox*>()->button(QDialogButtonBox::Ok);
        QCOMPARE(field->text(), "wn=1:2");

        QTest::keyClicks(field, ", r = 1k");
        train->click();
        QVERIFY(dialog.isVisible());
        QVERIFY(std::ranges::any_of(dialog.findChildren<QLabel*>(), [](const QLabel* label) {
            return label->isVisible() && label->text().contains("PARAM=LOW:HIGH");
        }));

        QTest::keyClicks(field, ":2k");
        train->click();
        QCOMPARE(dialog.result(), QDialog::Accepted);
        QVERIFY(dialog.options().vary == (ParameterRanges{{"wn", 1, 2}, {"r", 1e3, 2e3}}));
    }
};

QTEST_MAIN(ParameterRangesTest)
#include "parameter_ranges_test.moc"
