#include "core/compile/compile.h"
#include "core/schedule/model.h"
#include "core/select/chosen_linear_solver.h"
#include "core/solve/nonlinear_solver.h"
#include "core/study/selector/contest.h"
#include "tests/support/diagrams.h"
#include "tests/support/forced_methods.h"
#include "tests/support/patterns.h"

#include <QTest>

using namespace understudy;
using namespace understudy::testing;

namespace {

constexpr int size = 40;
constexpr std::array linearMethods{LinearMethod::DenseGauss, LinearMethod::SparseGauss, LinearMethod::GaussSeidel};

template <class Entry>
std::string listOf(int length, Entry entry)
{
    std::ostringstream text;
    for (int k = 0; k < length; ++k)
        text << (k == 0 ? "[" : ", ") << entry(k);
    return text.str() + "]";
}

template <class Entry>
std::string gainOf(int rows, int columns, Entry entry)
{
    return R"( MatrixGain {"k": )" +
           listOf(rows, [&](int i) { return listOf(columns, [&](int j) { return entry(i, j); }); }) + "} ";
}

/// Gives every channel the mean of all.
std::string meanGain()
{
    return gainOf(size, size, [](int, int) { return 1.0 / size; });
}

/// Channel k, from 0, of the block `wave` is (k + 1)·sin(t) / 16.
std::string wave()
{
    return R"j(sine Function {"inputs": [], "expression": "sin(t)"})j"
           "\nwave" +
           gainOf(size, 1, [](int i, int) { return (i + 1) / 16.0; }) + "<- sine\n";
}

/// y = g·mean(y) + wave. The gain g = −t² leaves the diagonal ever weaker.
Diagram linearLoop()
{
    return sketch(wave() + "mean" + meanGain() + R"(<- y
        y Function {"inputs": ["m", "w"], "expression": "w - t*t*m"} <- mean wave
        out Outport <- y)",
                  {{"stop", 4}});
}

/// y + mean(tanh(y)) is made to equal the same of the wave, so y is the wave.
Diagram nonlinearLoop()
{
    return sketch(wave() + "mean" + meanGain() + R"j(<- bent
        bent Function {"inputs": ["v", "w"], "expression": "tanh(w) - tanh(v)"} <- y wave
        y Sum <- mean wave
        out Outport <- y)j",
                  {{"stop", 7}, {"rtol", 1e-8}});
}

/// x′ = −x − 1000·mean(x), from xₖ = k.
Diagram stiffSystem(const std::string& method)
{
    return sketch("rate" + gainOf(size, size, [](int i, int j) { return -1000.0 / size - (i == j); }) + "<- x\n" +
                      R"(x Integrator {"x0": )" + listOf(size, std::identity()) + "} <- rate\nout Outport <- x",
                  {{"stop", 3}, {"rtol", 1e-9}, {"method", method}});
}

std::vector<Decision> decisionsOf(const SimulationResult& result, ProblemClass problemClass)
{
    std::vector<Decision> own;
    std::ranges::copy_if(result.choices.decisions, std::back_inserter(own),
                         [&](const Decision& decision) { return decision.problemClass == problemClass; });
    return own;
}

template <class Method>
bool tookFirst(const SimulationResult& result, ProblemClass problemClass, Method method)
{
    const std::vector<Decision> own = decisionsOf(result, problemClass);
    return !own.empty() && own[0].method == static_cast<int>(method) &&
           own[0].features.size() == infoOf(problemClass).features.size();
}

} // namespace

class AlgebraChoiceTest : public QObject {
    Q_OBJECT

private slots:
    void solvesALinearLoopByEveryMethod()
    {
        for (const LinearMethod method : linearMethods) {
            const ForcedMethod forced(ProblemClass::Linear, method);
            const RunResult result = run(linearLoop());
            QVERIFY(tookFirst(result, ProblemClass::Linear, method));
            const auto exact = [](double t) { return std::sin(t) * (1 - 20.5 * t * t / (1 + t * t)) / 16; };
            QCOMPARE_LT(worstError(result.table, 0, exact), 1e-13);
        }
    }

    void leavesGaussSeidelWhenTheDiagonalWeakens()
    {
        const ForcedMethod forced(ProblemClass::Linear, LinearMethod::GaussSeidel);
        const std::vector<Decision> decisions = decisionsOf(run(linearLoop()), ProblemClass::Linear);
        QVERIFY(std::ranges::any_of(decisions, [](const Decision& decision) {
            return decision.method == static_cast<int>(LinearMethod::DenseGauss) && !decision.reason.empty();
        }));
    }

    void eliminatesWhereGaussSeidelIsTooSlow()
    {
        const ForcedMethod forced(ProblemClass::Linear, LinearMethod::GaussSeidel);
        const SparsePattern pattern = bandPattern(2, 1);
        DecisionLog log;
        const auto solver = makeChosenLinearSolver(pattern, 1, {&log});
        std::vector<double> values{-1, 0.98, -0.98, 1}, b{-1.98, 1.98};
        QVERIFY(solver->factor(values.data()));
        QCOMPARE(solver->determinantSign(), -1);
        QVERIFY(solver->solve(b.data()));
        QCOMPARE_LT(std::hypot(b[0] - 1, b[1] - 1), 1e-13);
        QCOMPARE(log.decisions.back().reason, "gauss_seidel did not converge");
        // Gauss-Seidel alone would settle on one of the many solutions.
        values = {1, 1, 1, 1};
        QVERIFY(!makeChosenLinearSolver(pattern, 1)->factor(values.data()));
    }

    void integratesByEveryLinearMethodAndProduct()
    {
        for (const std::string odeMethod : {"rosenbrock", "bdf"}) {
            for (const LinearMethod method : linearMethods) {
                const auto product = method == LinearMethod::DenseGauss ? ProductMethod::Dense : ProductMethod::Sparse;
                const ForcedMethod linear(ProblemClass::Linear, method), products(ProblemClass::Product, product);
                const RunResult result = run(stiffSystem(odeMethod));
                QVERIFY(tookFirst(result, ProblemClass::Linear, method));
                QVERIFY(tookFirst(result, ProblemClass::Product, product));
                const auto exact = [](double t) { return 19.5 * (std::exp(-1001 * t) - std::exp(-t)); };
                QCOMPARE_LT(worstError(result.table, 0, exact), 1e-6);
            }
        }
    }

    void tracksALoopByEveryMethod()
    {
        for (const NonlinearMethod method : {NonlinearMethod::Newton, NonlinearMethod::Broyden}) {
            for (const LinearMethod linear : linearMethods) {
                const ForcedMethod outer(ProblemClass::Nonlinear, method), inner(ProblemClass::Linear, linear);
                const RunResult result = run(nonlinearLoop());
                QVERIFY(tookFirst(result, ProblemClass::Nonlinear, method));
                QCOMPARE(decisionsOf(result, ProblemClass::Nonlinear).size(), 1U);
                QCOMPARE_LT(worstError(result.table, size - 1, [](double t) { return 2.5 * std::sin(t); }), 1e-9);
            }
        }
    }

    void readsTheTermsOfALoop()
    {
        const CompiledDiagram compiled = compile(sketch(R"j(
            a Function {"inputs": ["a", "b"], "expression": "sin(t) + t*(b + a*a*a) + a*b"} <- a b
            b Function {"inputs": ["a", "b"], "expression": "exp(-2*b + 1) + tanh(b) + a/3"} <- a b
            out Outport <- a)j"),
                                                 standardBlocks());
        const Loop& loop = compiled.model->system.loops.front();
        QCOMPARE(loop.pattern.size, 2);
        // Each residual also takes off its own unknown.
        QCOMPARE(loop.terms.linear, 4);
        QCOMPARE(loop.terms.higherOrder, 3);
        QCOMPARE(loop.terms.mixed, 1);
    }

    void countsTheFillOfAPattern()
    {
        QVERIFY(PatternShape(bandPattern(50, 1)).isChain);
        // A ring fills one row and one column, and a star nothing if its hub comes last.
        const PatternShape ring(patternWhere(50, [](int i, int j) { return (i + 1) % 50 == j || (j + 1) % 50 == i; }));
        QVERIFY(!ring.isChain);
        QCOMPARE(ring.factorEntries, 150 + 2 * 47);
        QCOMPARE(PatternShape(patternWhere(50, [](int i, int j) { return i == 0 || j == 0; })).factorEntries, 148);
    }

    void holdsContestsWithTheSchedulersFeatures()
    {
        Diagram stiff = stiffSystem("rosenbrock");
        for (const auto& [diagram, problemClass] : {std::pair(stiff, ProblemClass::Linear),
                                                    {stiff, ProblemClass::Product},
                                                    {nonlinearLoop(), ProblemClass::Nonlinear}}) {
            Diagram ownMethod = diagram;
            ownMethod.simulation.set("method", std::string("rosenbrock"));
            const std::vector<Contest> contests = algebraContests(diagram, standardBlocks(), {});
            const auto first = std::ranges::find(contests, problemClass, &Contest::problemClass);
            QVERIFY(first != contests.end());
            QCOMPARE(first->features, decisionsOf(run(ownMethod), problemClass).at(0).features);
            QCOMPARE(first->seconds.size(), infoOf(problemClass).methods.size());
            QVERIFY(
                std::ranges::all_of(first->seconds, [](double seconds) { return seconds > 0 && seconds < INFINITY; }));
        }
    }
};

QTEST_GUILESS_MAIN(AlgebraChoiceTest)
#include "algebra_choice_test.moc"
