#include "core/select/ode_choice.h"

#include <QTest>

using namespace understudy;
using enum OdeChoice;

class SelectorTest : public QObject {
    Q_OBJECT

private slots:
    void choosesOdeMethodsByTheirStrengths()
    {
        QVERIFY(chooseOdeMethod({.rtol = 1e-10, .steps = 24}) == Dop853);
        QVERIFY(chooseOdeMethod({.rtol = 1e-10, .current = Dop853, .steps = 24, .cutShare = 1}) == Dopri5);
        QVERIFY(chooseOdeMethod({.size = 3, .stiffness = 3.3}) == Rosenbrock);
        QVERIFY(chooseOdeMethod({.size = 1000, .stiffness = 3.3}) == Bdf);
        QVERIFY(chooseOdeMethod({.size = 1000, .current = Bdf, .stiffness = 1e3, .restartShare = 0.3}) == Rosenbrock);
        QVERIFY(!isImplicit(chooseOdeMethod({.current = Rosenbrock, .stiffness = 0.1})));
    }

    void neverChangesToABarredMethod()
    {
        for (const OdeChoice current : {Dopri5, Dop853, Rosenbrock, Bdf}) {
            for (const double stiffness : {0.0, 1e3}) {
                QVERIFY(chooseOdeMethod({.size = 100,
                                         .current = current,
                                         .stiffness = stiffness,
                                         .barred = {true, true, true, true}}) == current);
            }
        }
    }
};

QTEST_APPLESS_MAIN(SelectorTest)
#include "selector_test.moc"
