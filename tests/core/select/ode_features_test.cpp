#include "core/select/chooser.h"
#include "core/select/ode_features.h"

#include <QTest>

#include <cmath>

using namespace understudy;
using enum OdeChoice;

namespace {

OdeChoice choiceAfter(const OdeWindow& window, int size, double rtol)
{
    OdeOutlook outlook({.size = size, .derivative = 5.0 * size, .entries = 3.0 * size}, rtol);
    outlook.add(window);
    return static_cast<OdeChoice>(Chooser(ProblemClass::Ode).choose(outlook.features(), 0, outlook.allowed()));
}

} // namespace

class OdeFeaturesTest : public QObject {
    Q_OBJECT

private slots:
    void theShippedWeightsKnowEachMethodsStrength()
    {
        const OdeWindow smooth{.span = 1, .steps = 96, .demand = 96, .radius = 3, .bends = {1e6, 1e6, 1e6}};
        QVERIFY(choiceAfter(smooth, 4, 1e-10) == Dop853);
        const OdeWindow ticking{.span = 1, .steps = 96, .cuts = 96, .restarts = 96, .demand = 12, .radius = 0.01};
        QVERIFY(choiceAfter(ticking, 4, 1e-3) == Euler);
        const OdeWindow atTheEdge{.span = 1, .steps = 96, .demand = 96, .radius = 320, .bends = {0.3, 0.3, 0.3}};
        QVERIFY(choiceAfter(atTheEdge, 3, 1e-6) == Rosenbrock);
        QVERIFY(isImplicit(choiceAfter(atTheEdge, 1000, 1e-6)));
    }

    void featuresAreNumbersWhateverWasSeen()
    {
        for (int method = 0; method < odeChoiceCount; ++method) {
            for (const double odd : {0.0, 1e-300, 1e300}) {
                OdeOutlook outlook({}, 1e-6);
                outlook.add({static_cast<OdeChoice>(method), odd, 24, 0, 0, 0, 0, odd, {odd, odd, INFINITY}});
                for (const double feature : outlook.features())
                    QVERIFY(std::isfinite(feature));
            }
        }
    }
};

QTEST_APPLESS_MAIN(OdeFeaturesTest)
#include "ode_features_test.moc"
