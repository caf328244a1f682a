#include "blocks/library.h"
#include "core/select/chooser.h"
#include "core/select/weights.h"
#include "core/store/files.h"
#include "core/store/library.h"
#include "core/study/selector/regression.h"
#include "core/study/selector/selector_jobs.h"
#include "core/study/selector/user_weights.h"
#include "core/surrogate/fit/random.h"
#include "tests/support/contests.h"
#include "tests/support/program.h"

#include <QTemporaryDir>
#include <QTest>

using namespace understudy;
using namespace understudy::testing;
using enum ProblemClass;

namespace {

const Fields& objectIn(const Fields& fields, const char* name)
{
    return *fields.find(name)->fields();
}

Finished command(const QStringList& arguments)
{
    return execute(programPath(), arguments);
}

QString example()
{
    return qEnvironmentVariable("UNDERSTUDY_SOURCE") + "/resources/examples/lorenz.diagram";
}

std::string userWeights()
{
    return readText(userWeightsFile(), mostWeightsBytes);
}

void storeSplit(double threshold)
{
    Library library;
    for (const ProblemClass problemClass : problemClasses)
        storeTimings(library, std::array{contestsSplitAt(problemClass, threshold)}, {});
}

/// Where a falling function crosses zero.
double rootOf(const std::function<double(double)>& function)
{
    double low = -20;
    double high = 20;
    for (int halving = 0; halving < 30; ++halving)
        (function((low + high) / 2) > 0 ? low : high) = (low + high) / 2;
    return low;
}

} // namespace

class SelectorTrainingTest : public QObject {
    Q_OBJECT

    std::optional<QTemporaryDir> m_home;

private slots:
    void init()
    {
        qputenv("UNDERSTUDY_HOME", m_home.emplace().path().toUtf8());
        useSelector(shippedSelector());
    }

    void sumsTheBenefitsOfAllowedPairs()
    {
        // The feature 6 becomes ½, and the outputs are ¼, ¾ and ⅒.
        const double third = std::log(3.0);
        const MethodNetwork network{
            Linear, 3, {{4, 4}}, {{0, 1, 0, {2 * third}}, {0, 2, -third, {0}}, {1, 2, third, {2 * third}}}};
        const std::array feature{6.0};
        const Scores all = network.scores(feature, Chooser::anyMethod);
        QCOMPARE(1 + all[0], 1.0);
        QCOMPARE(all[1], -0.3);
        QCOMPARE(all[2], 0.3);
        QCOMPARE(network.winner(all), 2);
        QCOMPARE(network.winner(network.scores(feature, 0b101)), 0);
        QCOMPARE(network.winner(network.scores(feature, 0b010)), 1);
        QCOMPARE(network.winner(network.scores(std::array<double, 1>{NAN}, 0b101)), 0);
    }

    void shipsWeightsForEveryClass()
    {
        for (const ProblemClass problemClass : problemClasses)
            QVERIFY2(weightsText(shippedSelector()->of(problemClass)) == shippedWeights(problemClass),
                     infoOf(problemClass).name.data());
    }

    void logsOnlyChanges()
    {
        const ClassTimings timings = contestsSplitAt(Product, 0.5);
        Selector selector = *shippedSelector();
        selector.of(Product) = fitNetwork(Product, timings.contests, 1);
        useSelector(std::make_shared<Selector>(selector));
        DecisionLog log;
        Chooser chooser(Product, &log, "gain");
        for (const int k : {0, 10, 390, 380})
            chooser.choose(timings.contests[k].features, k);
        chooser.overrule(0, 400, "it failed");
        QCOMPARE(log.decisions.size(), 3U);
        QCOMPARE(log.decisions[1].time, 390);
        QCOMPARE(log.decisions[1].method, 1);
        QCOMPARE(log.decisions[1].features, timings.contests[390].features);
        QCOMPARE(log.decisions[2].reason, "it failed");
        for (int k = 1; k <= 10000; ++k)
            chooser.overrule(k % 2, 400, "again");
        QCOMPARE(std::ssize(log.decisions) + log.omitted, 10003);
        QVERIFY(log.omitted > 0);
    }

    void recoversAKnownPerceptronFromCorrelatedFeatures()
    {
        const Perceptron truth{0, 1, 0.4, {2, -3, 0.5}};
        Random random(3);
        std::vector<Example> examples;
        for (int k = 0; k < 500; ++k) {
            const double shared = random.uniform(-0.7, 0.7);
            const std::vector inputs{shared, shared + random.uniform(-0.3, 0.3), random.uniform(-1, 1)};
            examples.push_back({inputs, sigmoid(truth.sum(inputs)), random.logUniform(1, 10)});
        }
        Perceptron fitted{.weights = {0, 0, 0}};
        fitPerceptron(fitted, examples, 1);
        QVERIFY(std::abs(fitted.bias - truth.bias) < 0.01);
        for (int k = 0; k < 3; ++k)
            QVERIFY2(std::abs(fitted.weights[k] - truth.weights[k]) < 0.05,
                     qPrintable(QString::number(fitted.weights[k])));
    }

    void convergesOnTheExactFitOfNoisyExamples()
    {
        Random random(4);
        std::vector<Example> examples;
        for (int k = 0; k < 300; ++k) {
            const double x = random.uniform(-1, 1);
            examples.push_back({{x}, random.chance(sigmoid(3 * x - 1)) ? 1.0 : 0.0, random.logUniform(1, 30)});
        }
        // At the exact fit the corrections of all examples cancel, for the bias and for the weight.
        const auto pull = [&](double bias, double weight, int power) {
            double sum = 0;
            for (const auto& [inputs, target, share] : examples) {
                const double output = 1 / (1 + std::exp(bias + weight * inputs[0]));
                sum += share * (output - target) * std::min(5.0, 1 / (output - output * output)) *
                       std::pow(inputs[0], power);
            }
            return sum;
        };
        const auto biasFor = [&](double weight) { return rootOf([&](double bias) { return pull(bias, weight, 0); }); };
        const double weight = rootOf([&](double tried) { return pull(biasFor(tried), tried, 1); });
        for (const int seed : {1, 2}) {
            Perceptron fitted{.weights = {0}};
            fitPerceptron(fitted, examples, seed);
            QVERIFY2(std::abs(fitted.weights[0] - weight) < 0.03,
                     qPrintable(QString::number(fitted.weights[0] - weight)));
            QVERIFY(std::abs(fitted.bias - biasFor(weight)) < 0.03);
        }
    }

    void findsTheSeparatorWithoutTheHeldOutHalf()
    {
        ClassTimings timings = contestsSplitAt(Linear, 0.3);
        const MethodNetwork network = fitNetwork(Linear, timings.contests, 1);
        for (const auto& [contest, choice] : evaluate(network, timings).verdicts) {
            if (std::abs(contest.features[0] - 0.3) > 0.01)
                QCOMPARE(choice, contest.features[0] < 0.3 ? 0 : 1);
        }
        for (Contest& contest : timings.contests) {
            if (contest.heldOut) {
                std::ranges::reverse(contest.seconds);
                contest.features[0] *= 50;
            }
        }
        QCOMPARE(weightsText(fitNetwork(Linear, timings.contests, 1)), weightsText(network));
    }

    void chargesChoosingToTheSelector()
    {
        const std::vector<double> features(infoOf(Product).features.size());
        const ClassTimings timings{.problemClass = Product,
                                   .contests = {{Product, "a", true, "", 2, features, {1, 4}, 0.1},
                                                {Product, "a", true, "", 50, features, {6, 2}, 0.2},
                                                {Product, "b", true, "", 3, features, {9, 1}, 0.1, 0b10},
                                                {Product, "c", false, "", 9, features, {100, 1}, 1}}};
        const Evaluation result = evaluate(MethodNetwork::untrained(Product), timings);
        QCOMPARE(result.all.overhead(), 8.4 / 4 - 1);
        QCOMPARE(result.small.overhead(), 2.2 / 2 - 1);
        QCOMPARE(result.large.overhead(), 6.2 / 2 - 1);
        QCOMPARE(result.all.alone, (std::vector<double>{16, 7}));
        QCOMPARE(result.all.bestSingleMethod(), 1);
        QCOMPARE(result.largestShare, 0.75);
    }

    void trainsFromStoredTimingsAndReturns()
    {
        storeSplit(0.6);
        QCOMPARE(command({"selector", "train", "--refit"}).status, 0);
        const Fields report = reportOf({"selector", "evaluate"});
        QCOMPARE(*report.find("weights")->text(), userWeightsFile().string());
        for (const char* name : {"linear", "nonlinear", "ode", "product"})
            QVERIFY(numberIn(objectIn(report, "overhead"), name) < 1e-3);
        QCOMPARE(loadUserWeights(), "");
        QCOMPARE(weightsText(*currentSelector()), userWeights());
        QCOMPARE(command({"selector", "reset"}).status, 0);
        QCOMPARE(*reportOf({"selector", "evaluate"}).find("weights")->text(), "shipped");
    }

    void warnsOnceOfUnusableWeights()
    {
        const std::string good = weightsText(*shippedSelector());
        const auto replaced = [&](const std::string& from, const std::string& to) {
            return std::string(good).replace(good.find(from), from.size(), to);
        };
        const std::vector<std::pair<std::string, std::string>> faults{
            {good.substr(0, good.size() - 9), "damaged"},
            {"", "damaged"},
            {replaced("sparse_gauss\t", "sparse_gauss\tx"), "damaged"},
            {replaced("feature\t", "feature\told_"), "other methods or features"},
            {replaced("selector\t1", "selector\t2"), "newer version"}};
        for (const auto& [text, cause] : faults) {
            writeFile(userWeightsFile(), text);
            const Finished finished = command({"run", example(), "--json"});
            QCOMPARE(finished.status, 0);
            QVERIFY2(finished.err.find(cause) != std::string::npos, finished.err.c_str());
            QCOMPARE(std::ranges::count(finished.err, '\n'), 1);
            QCOMPARE(userWeights(), text);
        }
    }

    void writesNothingWhenCancelled()
    {
        storeSplit(0.6);
        trainSelector({.reuseTimings = true}, standardBlocks());
        const std::string before = userWeights();
        std::stop_source stop;
        const Progress progress{stop.get_token(), [&](double, const std::string&) { stop.request_stop(); }};
        QVERIFY_THROWS_EXCEPTION(Error, trainSelector({}, standardBlocks(), progress));
        QVERIFY(stop.stop_requested());
        QCOMPARE(userWeights(), before);
        Library library;
        QCOMPARE(storedTimings(library, Ode).value().contests.size(), 400U);
    }

    void evaluatesInAnEmptyLibrary()
    {
        const Fields report = reportOf({"selector", "evaluate", "--every", "25"});
        const Fields& ode = objectIn(objectIn(report, "classes"), "ode");
        double optimum = 0;
        double chosen = 0;
        for (const Value& entry : *ode.find("problems")->list()) {
            const Fields& problem = *entry.fields();
            double least = INFINITY;
            for (const Field& method : objectIn(problem, "seconds"))
                least = std::min(least, *method.value.number());
            optimum += least;
            chosen += numberIn(objectIn(problem, "seconds"), *problem.find("choice")->text()) +
                      numberIn(problem, "choosing_seconds");
        }
        QVERIFY(optimum > 0);
        QCOMPARE(1 + numberIn(objectIn(report, "overhead"), "ode"), chosen / optimum);
        QVERIFY(!std::filesystem::exists(userWeightsFile()));

        // Gauss-Seidel converges wherever the diagonal dominates.
        Library library;
        const std::vector<DiagonalTiming> diagonals = storedDiagonals(library);
        QVERIFY(std::ranges::any_of(diagonals, [](const DiagonalTiming& one) { return !one.converged; }));
        for (const DiagonalTiming& timing : diagonals)
            QVERIFY(timing.converged || timing.strength < 1);
    }

    void reportsTheChoicesOfARun()
    {
        const Fields report = reportOf({"run", example()});
        const Fields& first = *report.find("choices")->list()->at(0).fields();
        QCOMPARE(*first.find("class")->text(), "ode");
        QCOMPARE(numberIn(first, "time"), 0);
        const double winning = numberIn(objectIn(first, "scores"), *first.find("method")->text());
        for (const Field& score : objectIn(first, "scores"))
            QVERIFY(score.value.isNull() || *score.value.number() <= winning);
        QVERIFY(!objectIn(first, "features").empty());
    }

    void refusesWrongUsage()
    {
        for (const QStringList& arguments : std::vector<QStringList>{
                 {}, {"learn"}, {"train", "--class", "cubic"}, {"evaluate", "--refit"}, {"reset", "--class", "ode"}})
            QCOMPARE(command(QStringList{"selector"} + arguments).status, 2);
        QCOMPARE(command({"selector", "train", "--weights", m_home->filePath("absent")}).status, 1);
    }
};

QTEST_GUILESS_MAIN(SelectorTrainingTest)
#include "selector_training_test.moc"
