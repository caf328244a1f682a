#include "core/schedule/model.h"
#include "core/study/selector/specimens.h"
#include "tests/support/diagrams.h"

#include <QTest>

#include <set>

using namespace understudy;
using namespace understudy::testing;

class SpecimensTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void halfOfEachFamilyIsHeldOut()
    {
        std::map<std::string, std::array<int, 2>> halves;
        std::set<std::string> names;
        std::set<double> tolerances;
        for (int index = 0; index < specimenCount(); ++index) {
            const Specimen specimen = makeSpecimen(index, 1);
            ++halves[specimen.family].at(specimen.heldOut ? 1 : 0);
            QVERIFY(names.insert(specimen.name).second);
            tolerances.insert(*specimen.diagram.simulation.find("rtol")->number());
        }
        QCOMPARE(halves.size(), 5U);
        QCOMPARE(halves["hydraulic"][0], 100);
        for (const auto& [family, counts] : halves)
            QCOMPARE(counts[0], counts[1]);
        QCOMPARE(*tolerances.begin(), 1e-9);
        QCOMPARE(*tolerances.rbegin(), 1e-3);
    }

    void theSeedAloneDecides()
    {
        QVERIFY(makeSpecimen(40, 7).diagram == makeSpecimen(40, 7).diagram);
        QVERIFY(makeSpecimen(40, 7).diagram != makeSpecimen(40, 8).diagram);
        QVERIFY(makeSpecimen(40, 7).diagram != makeSpecimen(41, 7).diagram);
        QVERIFY(!messageOf([] { makeSpecimen(specimenCount(), 1); }).empty());
    }

    void theyRunAndSpanTheSizes()
    {
        std::size_t mostStates = 0;
        int mostUnknowns = 0;
        int withProducts = 0;
        const auto measure = [&](const std::shared_ptr<const Model>& model) {
            mostStates = std::max(mostStates, model->system.states.size());
            withProducts += model->system.matrices.empty() ? 0 : 1;
            for (const Loop& loop : model->system.loops)
                mostUnknowns = std::max(mostUnknowns, loop.isLinear ? 0 : loop.pattern.size);
        };
        for (int index = 0; index < specimenCount(); index += 3) {
            const Specimen specimen = makeSpecimen(index, 1);
            const std::string message =
                messageOf([&] { runDiagram(specimen.diagram, {.onCompiled = measure}, standardBlocks()); });
            QVERIFY2(message.empty(), (specimen.name + ": " + message).c_str());
        }
        QCOMPARE_GE(mostStates, 250U);
        QCOMPARE_GE(mostUnknowns, 50);
        QCOMPARE_GE(withProducts, 10);
    }

    void aLargeMatrixMayLieInALoop()
    {
        // y = t + K·y with every entry of K at 1/60, so that y = 2·t in all 30 channels.
        Diagram diagram = sketch("t Clock\n a Sum <- t k\n k MatrixGain <- b\n b Gain <- a\n y Outport <- a");
        diagram.find("k")->params.set("k", Value::List(30, Value::List(30, 1.0 / 60)));
        QCOMPARE_LT(worstError(run(diagram).table, 29, [](double t) { return 2 * t; }), 1e-9);
    }
};

QTEST_GUILESS_MAIN(SpecimensTest)
#include "specimens_test.moc"
