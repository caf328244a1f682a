#include "blocks/circuit/inverter.h"
#include "tests/support/circuit_runs.h"

#include <QTest>

#include <numbers>

using namespace understudy;
using namespace understudy::testing;

namespace {

constexpr double tau = 1e-6;

Circuit lowPass()
{
    return {.cards = "r1 u y 1k\nc1 y 0 1n\n", .inputs = {"u"}, .outputs = {"y"}};
}

template <class Function>
double largestError(const Waveform& output, Function exact)
{
    double largest = 0;
    for (int i = 0; i <= 5000; ++i) {
        const double t = output.start() + (output.end() - output.start()) * i / 5000;
        largest = std::max(largest, std::abs(output.at(t) - exact(t)));
    }
    return largest;
}

template <class Function>
Waveform smooth(Function signal, double stop, int pieces)
{
    const auto slope = [&](double t) { return (signal(t + 1e-7 * stop) - signal(t - 1e-7 * stop)) / (2e-7 * stop); };
    Waveform waveform;
    for (int i = 0; i < pieces; ++i) {
        const double from = stop * i / pieces;
        const double to = stop * (i + 1) / pieces;
        waveform.appendCubic(from, signal(from), slope(from), to, signal(to), slope(to));
    }
    return waveform;
}

} // namespace

class CircuitTest : public QObject {
    Q_OBJECT

    Progress m_progress;

private slots:
    void answersAJumpFromAnyStartTime()
    {
        const auto stepper = openCircuit(lowPass(), m_progress);
        for (const double start : {0.0, -3e-6, 100.0}) {
            const double jump = start + tau;
            const Waveform y =
                runWhole(*stepper, Points{{start, jump, jump, start + 8 * tau}, {1, 1, 0, 0}}.waveform());
            QCOMPARE(y.start(), start);
            QVERIFY(y.end() == start + 8 * tau && y.corners().empty());
            QCOMPARE_LT(largestError(y, [&](double t) { return std::min(1.0, std::exp((jump - t) / tau)); }), 2e-4);
        }
    }

    void followsASineBetterAtATighterTolerance()
    {
        const double w = 20 / tau;
        const Waveform u = smooth([&](double t) { return std::sin(w * t); }, 20 * tau, 8000);
        const auto exact = [&](double t) {
            return (std::sin(w * t) - w * tau * (std::cos(w * t) - std::exp(-t / tau))) / (1 + w * tau * w * tau);
        };
        const double usual = largestError(runWhole(*openCircuit(lowPass(), m_progress), u), exact);
        const double tight = largestError(runWhole(*openCircuit(lowPass(), m_progress, 1e-9), u), exact);
        QCOMPARE_LT(usual, 1e-4);
        QCOMPARE_LT(tight, usual / 20);
    }

    void missesNoNarrowPulse()
    {
        const auto stepper = openCircuit(lowPass(), m_progress);
        const double width = 1e-9;
        for (int k = 1; k < 20; ++k) {
            const double at = 0.000513 * k;
            const Points square{{0, at, at, at + width, at + width, 0.01}, {0, 0, 1, 1, 0, 0}};
            // 16 s²(1 − s)² has no corner at either end, and the area 8/15.
            Waveform bump;
            bump.append({0, {}}, at);
            bump.append({at, {0, 0, 16 / std::pow(width, 2), -32 / std::pow(width, 3), 16 / std::pow(width, 4)}},
                        at + width);
            bump.append({at + width, {}}, 0.01);
            const double unit = width / tau * std::exp(-0.5);
            QCOMPARE_LT(std::abs(runWhole(*stepper, square.waveform()).at(at + tau / 2) / unit - 1), 0.01);
            QCOMPARE_LT(std::abs(runWhole(*stepper, bump).at(at + tau / 2) / unit - 8.0 / 15), 0.01);
        }
        const Points tooShort{{0, 1, 1, 1 + 1e-11, 1 + 1e-11, 100}, {0, 0, 1, 1, 0, 0}};
        QVERIFY_THROWS_EXCEPTION(Error, runWhole(*stepper, tooShort.waveform()));
    }

    void goesInLockStepWithASampledController()
    {
        const auto stepper = openCircuit(lowPass(), m_progress);
        const double period = tau / 50;
        double y = 0;
        for (const double guess : {0.3, 0.7, 0.0})
            stepper->start(0, 2000 * period, {&guess, 1}, {&y, 1});
        Waveform input;
        Waveform output;
        double exact = 0;
        const auto control = [](int k, double measured) { return 3 * (k / 400 % 2 - measured); };
        for (int k = 0; k < 2000; ++k) {
            const double until = (k + 1) * period;
            input.append({k * period, {control(k, y)}}, until);
            stepper->advance({&input, 1}, until, {&output, 1});
            QVERIFY(output.end() == until);
            y = output.at(until);
            exact += (control(k, exact) - exact) * -std::expm1(-period / tau);
            QCOMPARE_LT(std::abs(y - exact), 2e-4);
        }
    }

    void givesTheSameInStretchesOfAnyLength()
    {
        const auto stepper = openCircuit(inverterCircuit(cmosProcess("generic"), {}), m_progress);
        const Waveform u = bitPoints("0110100", 7e-6, 0, 1.8).waveform();
        const Waveform whole = runWhole(*stepper, u);
        double level = 0;
        stepper->start(0, 7e-6, {&level, 1}, {&level, 1});
        Waveform pieces;
        for (int k = 1; k < 700; ++k) {
            for (const double more : {0.0, std::pow(10.0, -9 - k % 13)})
                stepper->advance({&u, 1}, k * 1e-8 + more, {&pieces, 1});
        }
        QCOMPARE_LT(largestError(pieces, [&](double t) { return whole.at(t); }), 2e-3);
    }

    void handlesSeveralPinsAndCurrents()
    {
        const Circuit adder{.cards = "r1 a 7 1k\nr2 b 7 3k\nvprobe 7 n 0\nr3 n 0 1.5k\n",
                            .inputs = {"a", "b"},
                            .outputs = {"7", "vprobe#branch"}};
        const std::vector<Waveform> inputs{Points{{0, 1}, {0, 1}}.waveform(),
                                           Points{{0, 0.5, 0.5, 1}, {3, 3, -3, -3}}.waveform()};
        std::vector<double> first(2);
        std::vector<Waveform> outputs(2);
        const auto stepper = openCircuit(adder, m_progress);
        stepper->start(0, 1, std::vector{0.0, 3.0}, first);
        stepper->advance(inputs, 1, outputs);
        QCOMPARE(first[0], 0.5);
        for (const double t : {0.2, 0.4999, 0.5001, 1.0}) {
            const double node = inputs[0].at(t) / 2 + inputs[1].at(t) / 6;
            QCOMPARE_LT(std::abs(outputs[0].at(t) - node), 1e-9);
            QCOMPARE_LT(std::abs(outputs[1].at(t) - node / 1500), 1e-12);
        }
    }

    void repeatsARunExactlyAfterOthers()
    {
        const auto stepper = openCircuit(inverterCircuit(cmosProcess("generic"), {}), m_progress);
        const Waveform u = bitPoints("0101", 4e-6, 1e-8, 1.8).waveform();
        const Waveform first = runWhole(*stepper, u);
        runWhole(*stepper, bitPoints("1001", 1e-3, 0, 0.9).waveform());
        QCOMPARE_LE(largestError(runWhole(*stepper, u), [&](double t) { return first.at(t); }), 0.0);
    }

    void matchesTheCommandLine_data()
    {
        QTest::addColumn<InverterSizes>("sizes");
        QTest::addColumn<double>("stop");
        QTest::addColumn<double>("rise");
        QTest::newRow("default") << InverterSizes{} << 2e-6 << 1e-8;
        QTest::newRow("unloaded") << InverterSizes{.cload = 0} << 1e-9 << 2e-11;
        QTest::newRow("femtofarads") << InverterSizes{0.42, 0.42, 2e-15} << 3e-9 << 1e-12;
        QTest::newRow("low supply") << InverterSizes{4, 3, 1e-12, 0.9} << 2e-6 << 1e-7;
        QTest::newRow("wide") << InverterSizes{50, 100, 1e-10, 2.5} << 2e-7 << 1e-9;
        QTest::newRow("slow edges") << InverterSizes{} << 1e-3 << 1e-4;
        QTest::newRow("seconds") << InverterSizes{.cload = 1e-4} << 10.0 << 1e-3;
    }

    void matchesTheCommandLine()
    {
        QFETCH(InverterSizes, sizes);
        QFETCH(double, stop);
        QFETCH(double, rise);
        const Circuit circuit = inverterCircuit(cmosProcess("generic"), sizes);
        const Points u = bitPoints("10110010", stop, rise, sizes.vdd);
        const std::string tran = exactText(stop / 5000) + ' ' + exactText(stop) + " 0 " + exactText(stop / 50'000);
        const Deviation deviation(runWhole(*openCircuit(circuit, m_progress), u.waveform()),
                                  runCommandLine(circuit, u, "reltol=1e-6 chgtol=1e-17", tran).table);
        QCOMPARE_LE(deviation.rms, 5e-4);
        QCOMPARE_LE(deviation.max, 5e-3);
    }

    void survivesJumpsAtEveryTimeScale_data()
    {
        QTest::addColumn<double>("cload");
        QTest::addColumn<double>("stop");
        for (const double cload : {0.0, 1e-14, 1e-11, 1e-9}) {
            for (const double stop : {1e-9, 1e-7, 1e-5, 1e-3, 1e-1, 10.0, 1e4})
                QTest::addRow("%g F, %g s", cload, stop) << cload << stop;
        }
    }

    void survivesJumpsAtEveryTimeScale()
    {
        QFETCH(double, cload);
        QFETCH(double, stop);
        const auto stepper = openCircuit(inverterCircuit(cmosProcess("generic"), {.cload = cload}), m_progress);
        const Waveform y = runWhole(*stepper, bitPoints("0101", stop, 0, 1.8).waveform());
        QCOMPARE_LT(std::abs(y.at(0.2 * stop) - 1.8), 1e-3);
        const bool settles = stop > 1e6 * (cload + 1e-14);
        if (settles)
            QCOMPARE_LT(std::abs(y.at(0.4 * stop)) + std::abs(y.at(0.7 * stop) - 1.8), 1e-3);
    }

    void survivesJumpsAtATightTolerance()
    {
        for (const InverterSizes& sizes :
             {InverterSizes{3.7, 9.9, 8.7e-10, 2.1}, InverterSizes{46, 0.45, 5e-16, 1.5}}) {
            const auto stepper = openCircuit(inverterCircuit(cmosProcess("generic"), sizes), m_progress, 1e-9);
            for (const double stop : {3e-3, 1.0})
                QCOMPARE_LT(std::abs(runWhole(*stepper, bitPoints("0101", stop, 0, sizes.vdd).waveform()).at(stop)),
                            1e-3);
        }
    }

    void matchesTheSky130References_data()
    {
        QTest::addColumn<double>("cload");
        QTest::newRow("inverter") << 150e-12;
        QTest::newRow("inverter_fast") << 10e-12;
        QTest::newRow("inverter_analog") << 150e-12;
    }

    void matchesTheSky130References()
    {
        QFETCH(double, cload);
        if (!exists(sharedFolder() / "circuits/sky130"))
            QSKIP("the Sky130 models and reference results are not in ../shared");
        const QTemporaryDir folder;
        const std::string root = folder.filePath("my pdks é").toStdString();
        std::filesystem::create_directory_symlink(sharedFolder() / "circuits/sky130", root);
        qputenv("PDK_ROOT", root.c_str());

        const std::string name = QTest::currentDataTag();
        const auto chirp = [](double t) { return 0.9 + 0.8 * std::sin(2 * std::numbers::pi * (1e5 + 1e10 * t) * t); };
        const Waveform u =
            name.ends_with("analog") ? smooth(chirp, 2e-5, 400) : bitPoints("010011010", 2e-5, 1e-8, 1.8).waveform();
        const Table truth = readTable(sharedFolder() / "cases/surrogate" / (name + ".csv"), {"y"});
        const auto run = [&](const char* process) {
            return runWhole(*openCircuit(inverterCircuit(cmosProcess(process), {.cload = cload}), m_progress), u);
        };
        const Deviation deviation(run("sky130"), truth);
        QCOMPARE_LE(deviation.rms, 5e-4);
        QCOMPARE_LE(deviation.max, 5e-3);
        QCOMPARE_LT(Deviation(run("generic"), truth).rms, 0.03);
    }
};

QTEST_GUILESS_MAIN(CircuitTest)
#include "circuit_test.moc"
