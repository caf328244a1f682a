#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/fit/random.h"
#include "core/surrogate/fit/record.h"
#include "core/surrogate/fit/sensitivity.h"
#include "core/surrogate/step/guarded_network.h"

#include <QTest>

using namespace understudy;

namespace {

const Frame unitFrame{{Scale{}}, {Scale{}}};

Record driven(const std::vector<double>& times, const std::vector<double>& values)
{
    return {.start = times.front(), .stop = times.back(), .inputs = {Waveform::throughPoints(times, values)}};
}

/// A jump, a fast edge, a long rest and a slow ramp.
Record mixedInput()
{
    return driven({0, 1, 1, 4, 4.05, 30, 50, 52}, {-1, -1, 1, 1, -0.5, -0.5, 0.8, 0.8});
}

Network randomNetwork(int states, Network::Stepping stepping, bool readout)
{
    Random random(states);
    Network network(unitFrame, states, 16);
    network.stepping = stepping;
    if (readout)
        network.readout = Weights(1, network.features());
    for (const auto& [weights, size] :
         {std::pair(&network.inner, 0.8), {&network.rate, 0.08}, {&network.readout, 0.2}}) {
        for (float& weight : weights->values)
            weight = static_cast<float>(size * random.normal());
    }
    for (int i = 0; i < states; ++i)
        network.rate[i][network.units() + i] = i == 1 ? -40.F : -1.5F;
    return network;
}

/// The network's equations in double precision, by the midpoint rule at tiny steps.
std::vector<double> reference(const Network& network, const Record& record, const std::vector<double>& times)
{
    const auto phi = [&](const std::vector<double>& x, double t) {
        return featuresOf<double>(network, x, {record.inputs[0].at(t)},
                                  [](double a, double low, double high) { return std::clamp(a, low, high); });
    };
    const auto moved = [&](std::vector<double> x, const std::vector<double>& features, double h) {
        for (int i = 0; i < network.states(); ++i)
            x[i] += h * weighted(network.rate[i], features);
        return x;
    };
    std::vector<double> x(network.initial.begin(), network.initial.end());
    std::vector<double> outputs;
    constexpr double h = 1e-3;
    long step = 0;
    for (const double time : times) {
        for (; step < std::lround(time / h); ++step) {
            const double middle = (static_cast<double>(step) + 0.5) * h;
            x = moved(x, phi(moved(x, phi(x, middle), h / 2), middle), h);
        }
        outputs.push_back(network.hasReadout() ? weighted(network.readout[0], phi(x, time)) : x[0]);
    }
    return outputs;
}

/// x′ = gain·u − x.
Network lag(float gain)
{
    Network network(unitFrame, 1, 0);
    network.rate.values = {-1, gain, 0};
    return network;
}

std::optional<Error> failureOf(const GuardedNetwork& guarded, const Record& record, bool extrapolate = false)
{
    const Progress progress;
    const auto stepper =
        selfSteppingSurrogate(std::make_shared<GuardedNetwork>(guarded), extrapolate)->open({.progress = progress});
    std::vector<double> first(1);
    std::vector<Waveform> outputs(1);
    try {
        stepper->start(record.start, record.stop, record.firstInputs(), first);
        stepper->advance(record.inputs, record.stop, outputs);
    } catch (const Error& error) {
        return error;
    }
    return std::nullopt;
}

} // namespace

class NetworkTest : public QObject {
    Q_OBJECT
private slots:
    void activationIsTanh()
    {
        for (int k = -700; k <= 700; ++k) {
            const float x = static_cast<float>(k) / 100;
            QVERIFY(std::abs(softStep(std::clamp(x, -softStepLimit, softStepLimit)) - std::tanh(x)) < 1.1e-4);
        }
    }

    void followsItsEquations_data()
    {
        QTest::addColumn<int>("states");
        QTest::addColumn<bool>("leaky");
        QTest::addColumn<bool>("readout");
        QTest::newRow("one state") << 1 << false << false;
        QTest::newRow("stiff") << 3 << false << false;
        QTest::newRow("many states, read out") << 9 << false << true;
        QTest::newRow("leaky") << 11 << true << true;
    }
    void followsItsEquations()
    {
        QFETCH(int, states);
        QFETCH(bool, leaky);
        QFETCH(bool, readout);
        const Network network =
            randomNetwork(states, leaky ? Network::Stepping::Leaky : Network::Stepping::Implicit, readout);
        const Record record = mixedInput();
        std::vector<double> times;
        for (int k = 0; k <= 2080; ++k)
            times.push_back(k / 40.0);
        const std::vector<double> expected = reference(network, record, times);
        const Waveform y = predict(network, record).outputs.at(0);
        for (std::size_t k = 0; k < times.size(); ++k)
            QVERIFY2(std::abs(y.at(times[k]) - expected[k]) < 2 * network.tolerance,
                     qPrintable(QString::number(times[k])));
    }

    void startsSettledAndStridesOverRests()
    {
        Network network = lag(2);
        network.frame.rest = 100;
        const Waveform y = predict(network, driven({0, 1e6}, {0.3, 0.3})).outputs.at(0);
        QVERIFY(std::abs(y.at(0) - 0.6) < 1e-5);
        QVERIFY(y.segments().size() < 10);
    }

    void seesASmoothPulseAfterALongRest()
    {
        Waveform pulse;
        pulse.appendCubic(0, 0, 0, 5000, 0, 0);
        pulse.appendCubic(5000, 0, 0, 5000.01, 1, 0);
        pulse.appendCubic(5000.01, 1, 0, 5000.02, 0, 0);
        pulse.appendCubic(5000.02, 0, 0, 9000, 0, 0);
        const Waveform y = predict(lag(100), {.stop = 9000, .inputs = {pulse}}).outputs.at(0);
        QVERIFY(std::abs(y.at(5001.01) - std::exp(-1)) < 1e-3);
    }

    void sensitivitiesMatchDifferences()
    {
        const Network network = randomNetwork(3, Network::Stepping::Implicit, true);
        const Record record = driven({0, 2}, {-1, 1});
        const auto integrator = Integrator::create(network, 1e-5F);
        integrator->start(0, record.firstInputs());
        InputCursor cursor(network.frame.inputs, record.inputs, 0);
        const auto pointAt = [&](double time) {
            Sensitivity::Point point{};
            integrator->reach(time, cursor, record.stop, point.x);
            cursor.values(time, point.u);
            return point;
        };
        Sensitivity sensitivity(network, 0);
        sensitivity.start(pointAt(0));
        for (int k = 0; k < 100; ++k) {
            const Sensitivity::Point third = pointAt((k + 1 / 3.0) / 50);
            sensitivity.advance(0.02F, third, pointAt((k + 1) / 50.0));
        }
        const std::vector<double> weights = flattened(network);
        std::vector<float> slopes(weights.size());
        sensitivity.addOutputSlopes(0, pointAt(2), 1, slopes.data());
        for (std::size_t p = 0; p < weights.size(); p += 4) {
            const auto endWith = [&](double change) {
                std::vector<double> changed = weights;
                changed[p] += change;
                return reference(withWeights(network, changed), record, {2})[0];
            };
            QVERIFY2(std::abs(slopes[p] - (endWith(1e-3) - endWith(-1e-3)) / 2e-3) < 5e-4,
                     qPrintable(QString::number(p)));
        }
    }

    void leastSquaresRecoversItsWeights()
    {
        for (const auto precision : {LeastSquares::Precision::Double, LeastSquares::Precision::Single}) {
            Random random(1);
            LeastSquares problem(37, precision);
            std::vector<float> b(500);
            for (float& sum : b) {
                float* row = problem.addRow();
                for (int j = 0; j < 37; ++j)
                    sum += (row[j] = static_cast<float>(random.normal())) * static_cast<float>(j);
            }
            QVERIFY(problem.factor(0));
            const std::vector<double> w = problem.solve(b);
            for (int j = 0; j < 37; ++j)
                QVERIFY(std::abs(w[j] - j) < 1e-4);
        }
    }

    void eachPartOfTheEnvelopeStopsARun()
    {
        const GuardedNetwork wide{{"in"}, {"out"}, lag(1), lag(1.1F), {{{-2, 2}}, {{-2, 2}}, {0.5}}};
        const Record record = driven({0, 3, 3, 20}, {0, 0, 1.5, 1.5});
        QVERIFY(!failureOf(wide, record));

        GuardedNetwork narrow = wide;
        narrow.envelope.inputs[0].high = 1;
        const auto byInput = failureOf(narrow, record);
        QVERIFY(byInput && byInput->kind() == Error::Kind::OutsideEnvelope);
        QVERIFY(byInput->cause().starts_with("input \"in\" is 1.5"));
        QCOMPARE(byInput->place().time.value_or(0), 3.0);
        QVERIFY(!failureOf(narrow, record, true));

        narrow = wide;
        narrow.envelope.states[0].high = 1;
        const auto byState = failureOf(narrow, record);
        QVERIFY(byState && byState->cause().find("state") != std::string::npos);

        narrow = wide;
        narrow.envelope.disagreement[0] = 0.1;
        const auto byTwin = failureOf(narrow, record);
        QVERIFY(byTwin && byTwin->cause().find("twin") != std::string::npos);
    }
};

QTEST_GUILESS_MAIN(NetworkTest)
#include "network_test.moc"
