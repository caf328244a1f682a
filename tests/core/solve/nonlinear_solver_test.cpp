#include "core/solve/nonlinear_solver.h"
#include "tests/support/patterns.h"

#include <QTest>

#include <functional>

using namespace understudy;

namespace {

using Vector = std::vector<double>;

/// A value with its derivative along one direction.
struct Dual {
    Dual(double number = 0, double derivative = 0) : value(number), slope(derivative) {}
    double value, slope;
};

Dual operator+(Dual a, Dual b)
{
    return {a.value + b.value, a.slope + b.slope};
}
Dual operator-(Dual a, Dual b)
{
    return {a.value - b.value, a.slope - b.slope};
}
Dual operator*(Dual a, Dual b)
{
    return {a.value * b.value, a.slope * b.value + a.value * b.slope};
}
Dual operator/(Dual a, Dual b)
{
    return {a.value / b.value, (a.slope - a.value / b.value * b.slope) / b.value};
}
Dual sqrt(Dual a)
{
    return {std::sqrt(a.value), a.slope / (2 * std::sqrt(a.value))};
}
Dual log(Dual a)
{
    return {std::log(a.value), a.slope / a.value};
}
Dual exp(Dual a)
{
    return {std::exp(a.value), a.slope * std::exp(a.value)};
}
Dual saturate(Dual a)
{
    return std::abs(a.value) > 1 ? std::copysign(1.0, a.value) : a;
}
Dual signedRoot(Dual a)
{
    return a.value < 0 ? 0 - sqrt(0 - a) : sqrt(a);
}

using Duals = std::vector<Dual>;

/// The loop y = g(y), with its solver.
class Loop final : public NonlinearSystem {
public:
    Loop(Vector start, std::function<Duals(const Duals&)> g)
        : y(std::move(start)), m_pattern(bandPattern(static_cast<int>(y.size()), 99)), m_g(std::move(g))
    {
        QFETCH_GLOBAL(bool, broyden);
        m_broyden = broyden;
        m_solver = makeNonlinearSolver(*this, makeLinearSolver(LinearMethod::DenseGauss, m_pattern), 1e-10);
    }

    Loop(double start, const std::function<Dual(Dual)>& g)
        : Loop(Vector{start}, [g](const Duals& z) { return Duals{g(z[0])}; })
    {
    }

    bool search() { return m_solver->search(y.data()); }
    bool track() { return (m_broyden && m_solver->interpolate(y.data())) || m_solver->track(y.data()); }

    const SparsePattern& pattern() override { return m_pattern; }

    void residual(const double* z, double* r) override
    {
        const Duals g = m_g(Duals(z, z + y.size()));
        for (std::size_t i = 0; i < y.size(); ++i)
            r[i] = g[i].value - z[i];
    }

    void residualAndJacobian(const double* z, double* values) override
    {
        ++jacobians;
        residual(z, values);
        forEachEntry(m_pattern, [&](int entry, int row, int column) {
            Duals point(z, z + y.size());
            point[column].slope = 1;
            values[y.size() + entry] = m_g(point)[row].slope - point[row].slope;
        });
    }

    Vector y;
    int jacobians = 0;

private:
    bool m_broyden = false;
    SparsePattern m_pattern;
    std::function<Duals(const Duals&)> m_g;
    std::unique_ptr<NonlinearSolver> m_solver;
};

/// The root of y = g(y) that a search finds, or NaN.
double root(const std::function<Dual(Dual)>& g, double start = 0)
{
    Loop loop(start, g);
    return loop.search() ? loop.y[0] : NAN;
}

} // namespace

class NonlinearSolverTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase_data()
    {
        QTest::addColumn<bool>("broyden");
        QTest::newRow("newton") << false;
        QTest::newRow("broyden") << true;
    }

    void solvesSmoothLoops()
    {
        QCOMPARE(root([](Dual y) { return 3 * y + 1; }), -0.5);
        QCOMPARE(root([](Dual y) { return 10 - y * y * y; }), 2.0);
        QCOMPARE(root([](Dual y) { return y + exp(y) - 1e6; }), std::log(1e6));
        // Plain Newton cycles between 0 and 1 here. The root is Cardano's.
        const double surd = std::sqrt(19.0 / 27);
        QCOMPARE(root([](Dual y) { return y * y * y - y + 2; }), std::cbrt(surd - 1) - std::cbrt(surd + 1));
    }

    void prefersTheRootNextToTheStart()
    {
        for (const double start : {-1.2, 0.2, 0.8})
            QCOMPARE_LT(std::abs(root([](Dual y) { return y * y * y; }, start) - std::round(start)), 1e-12);
    }

    void leavesASingularOrUndefinedStart()
    {
        QCOMPARE(root([](Dual y) { return y + y * y * y - 8; }), 2.0);
        QCOMPARE(root([](Dual y) { return sqrt(y) + 2; }), 4.0);
        QCOMPARE(root([](Dual y) { return 1 - log(y); }), 1.0);
        QCOMPARE(root([](Dual y) { return 4 / y; }), 2.0);
        QCOMPARE(root([](Dual y) { return 204 - sqrt(y - 184); }), 200.0);
        QCOMPARE(root([](Dual y) { return y + log(0 - y); }), -1.0);
    }

    void findsTheSlopeOfASaturatedGain()
    {
        for (const double gain : {10.0, 1e4, 1e9}) {
            QCOMPARE(root([=](Dual y) { return saturate(gain * (0.3 - y)); }), 0.3 * gain / (gain + 1));
            Loop pair({0, 0}, [=](const Duals& y) {
                return Duals{saturate(gain * (0.3 - y[0])), saturate(gain * (0.1 - y[0] - y[1]))};
            });
            QVERIFY(pair.search());
            QCOMPARE(pair.y[1], (0.1 - 0.3 * gain / (gain + 1)) * gain / (gain + 1));
        }
    }

    void solvesUnknownsOfAnySize()
    {
        for (const double unit : {1e-12, 1e9}) {
            QCOMPARE(root([=](Dual y) { return unit * (10 - (y / unit) * (y / unit) * (y / unit)); }) / unit, 2.0);
            QCOMPARE(root([=](Dual y) { return unit * (1 - log(y / unit)); }) / unit, 1.0);
            QVERIFY(std::isnan(root([=](Dual y) { return y * y / unit + unit; })));
        }
        Loop mixed({0, 0}, [](const Duals& y) {
            return Duals{3e-12 - 1e12 * y[0] * y[0] * y[1] / 1e9, 1e9 + 1e21 * y[0]};
        });
        QVERIFY(mixed.search());
        QCOMPARE(mixed.y[0] * 1e12, 1.0);
        QCOMPARE(mixed.y[1], 2e9);
    }

    void acceptsSingularRootsThatAreIsolated()
    {
        QCOMPARE(root([](Dual y) { return y + y * y * y; }), 0.0);
        QCOMPARE(root([](Dual y) { return 0 - signedRoot(y); }), 0.0);
        QCOMPARE_LT(std::abs(root([](Dual y) { return 0 - signedRoot(y); }, 1)), 1e-20);
        QCOMPARE_LT(std::abs(root([](Dual y) { return (0.1 + 0.2 + 0.4 * y) - 0.3; })), 1e-15);
    }

    void refusesLoopsWithoutAnIsolatedRoot()
    {
        QVERIFY(std::isnan(root([](Dual y) { return y; })));
        QVERIFY(std::isnan(root([](Dual y) { return y; }, 5)));
        QVERIFY(std::isnan(root([](Dual y) { return y + 1; })));
        QVERIFY(std::isnan(root([](Dual y) { return y + 1e-3; })));
        QVERIFY(std::isnan(root([](Dual y) { return y * 0.1 * 3 / 0.3; })));
        QVERIFY(std::isnan(root([](Dual y) { return y.value > 0.5 ? 0 : 1; })));
        Loop line({0, 0}, [](const Duals& y) { return Duals{1 - y[1], 1 - y[0]}; });
        QVERIFY(!line.search());
        Loop parabola(0.25, [](Dual y) { return y * y + 1; });
        QVERIFY(!parabola.search() && !parabola.track());
        QCOMPARE(parabola.y[0], 0.25);
    }

    void substitutesThroughLogic()
    {
        QCOMPARE(root([](Dual y) { return std::min(std::floor(y.value) + 1, 5.0); }), 5.0);
        Loop chain({0, 0, 0}, [](const Duals& y) {
            return Duals{1, y[0].value == 1 ? 1.0 : 0.0, y[1].value == 1 ? 1.0 : 0.0};
        });
        QVERIFY(chain.search());
        QCOMPARE(chain.y, Vector({1, 1, 1}));
    }

    void solvesOrificesInSeries()
    {
        // Four equal orifices share the pressure equally, through zero flow and back.
        double supply = 0;
        Loop loop({0, 0, 0}, [&](const Duals& p) {
            const Duals q{signedRoot(supply - p[0]), signedRoot(p[0] - p[1]), signedRoot(p[1] - p[2]),
                          signedRoot(p[2])};
            return Duals{p[0] + q[0] - q[1], p[1] + q[1] - q[2], p[2] + q[2] - q[3]};
        });
        for (const double pressure : {4e3, 4.1e3, 1.0, 0.0, -8.0}) {
            supply = pressure;
            QVERIFY(loop.track() || loop.search());
            for (int i = 0; i < 3; ++i)
                QCOMPARE_LT(std::abs(loop.y[i] - supply * (3 - i) / 4), 1e-9 * std::abs(supply) + 1e-9);
        }
    }

    void isNotFooledByANearlyInfiniteSlope()
    {
        for (const double start : {1e-20, 1e-40, 1e-200}) {
            double flow = 1;
            Loop loop({0, 1}, [&](const Duals& p) { return Duals{p[0] + flow - sqrt(p[0]), flow}; });
            QVERIFY(loop.search());
            loop.y[0] = start;
            flow = 1.00001;
            QVERIFY(loop.track() || loop.search());
            QCOMPARE(loop.y[0], flow * flow);
        }
    }

    void tracksARootThroughZero()
    {
        double s = -1;
        Loop loop({0, 0}, [&](const Duals& y) {
            return Duals{s + s * s * s + 2e-6 * s * 1e6 - y[0] * y[0] * y[0] - 1e6 * y[1], 2e-6 * y[0]};
        });
        QVERIFY(loop.search());
        loop.jacobians = 0;
        for (int step = -100; step <= 100; ++step) {
            s = step / 100.0;
            QVERIFY(loop.track());
            QCOMPARE_LT(std::abs(loop.y[0] - s), 1e-10 * std::abs(s) + 1e-15);
            QCOMPARE_LT(std::abs(loop.y[1] / 2e-6 - s), 1e-10 * std::abs(s) + 1e-15);
        }
        QFETCH_GLOBAL(bool, broyden);
        QCOMPARE_LT(loop.jacobians, broyden ? 20 : 600);
    }

    void tracksNoFurtherThanAFold()
    {
        // The lower branch of y³ − 3y = u ends at y = −1, u = 2.
        for (const double stride : {0.013, 0.31, 1.7}) {
            double u = 0;
            Loop loop(-2, [&](Dual y) { return (y * y * y - u) / 3; });
            QVERIFY(loop.search());
            for (u = stride; u < 20; u += stride) {
                const bool tracked = loop.track();
                QVERIFY(u < 2 ? tracked || u + 3 * stride > 2 : !tracked);
                QCOMPARE_LT(loop.y[0], -1.0);
            }
        }
    }
};

QTEST_APPLESS_MAIN(NonlinearSolverTest)
#include "nonlinear_solver_test.moc"
