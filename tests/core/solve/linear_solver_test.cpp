#include "core/solve/linear_solver.h"
#include "core/solve/matrix_product.h"
#include "tests/support/patterns.h"

#include <QTest>

#include <numeric>
#include <random>

using namespace understudy;

namespace {

using Vector = std::vector<double>;
constexpr std::array directMethods{LinearMethod::DenseGauss, LinearMethod::SparseGauss};

} // namespace

class LinearSolverTest : public QObject {
    Q_OBJECT

    std::mt19937 m_random{1};

    double random() { return std::uniform_real_distribution(-1.0, 1.0)(m_random); }

    std::vector<int> shuffled(int size)
    {
        std::vector<int> order(size);
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, m_random);
        return order;
    }

    /// Small random values, with weight(column) added in row strongRow(column).
    template <class StrongRow, class Weight>
    Vector dominated(const SparsePattern& pattern, StrongRow strongRow, Weight weight)
    {
        Vector values(pattern.rows.size());
        forEachEntry(pattern, [&](int entry, int row, int column) {
            const int count = pattern.columnStart[column + 1] - pattern.columnStart[column];
            values[entry] = row == strongRow(column) ? weight(column) : 0.5 * random() / count;
        });
        return values;
    }

    /// Makes up a solution, multiplies, and sees how closely the solver finds it again.
    double solutionError(LinearSolver& solver, const SparsePattern& pattern, const Vector& values)
    {
        Vector x(pattern.size), b(pattern.size);
        std::ranges::generate(x, [&] { return random(); });
        forEachEntry(pattern, [&](int entry, int row, int column) { b[row] += values[entry] * x[column]; });
        if (!solver.factor(values.data()) || !solver.solve(b.data()))
            return INFINITY;
        return std::transform_reduce(x.begin(), x.end(), b.begin(), 0.0, std::plus(),
                                     [](double a, double c) { return std::abs(a - c); }) /
               pattern.size;
    }

private slots:
    void pivotsAndKnowsTheDeterminantsSign()
    {
        for (const LinearMethod method : directMethods) {
            for (const int size : {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 40}) {
                const SparsePattern pattern = bandPattern(size, size);
                const auto solver = makeLinearSolver(method, pattern);
                for (int round = 0; round < 10; ++round) {
                    // Close to a signed permutation, so its inversions and negative entries give the sign.
                    const std::vector<int> order = shuffled(size);
                    int sign = 1;
                    for (int i = 0; i < size; ++i) {
                        for (int j = 0; j < i; ++j)
                            sign *= order[j] > order[i] ? -1 : 1;
                    }
                    const Vector values = dominated(
                        pattern, [&](int column) { return order[column]; },
                        [&](int) {
                            const int own = random() < 0 ? -1 : 1;
                            sign *= own;
                            return own * 1e6;
                        });
                    QCOMPARE_LT(solutionError(*solver, pattern, values), 1e-12);
                    QCOMPARE(solver->determinantSign(), sign);
                }
            }
        }
    }

    void solvesChainsAndNetworksInAnyOrder()
    {
        for (const int size : {1, 2, 3, 4, 5, 50, 51}) {
            const std::vector<int> place = shuffled(size);
            const auto chain = [&](int i, int j) { return std::abs(place[i] - place[j]) == 1; };
            for (const SparsePattern& pattern :
                 {patternWhere(size, chain), patternWhere(size, [&](int i, int j) { return place[i] == place[j] + 1; }),
                  patternWhere(size, [&](int i, int j) { return chain(i, j) && place[i] / 7 == place[j] / 7; }),
                  patternWhere(size, [&](int i, int j) { return place[i] == (place[j] + 1) % size; }),
                  patternWhere(size, [&](int, int) { return random() > 0.8; })}) {
                const Vector values =
                    dominated(pattern, std::identity(), [](int column) { return column == 0 ? -1 : 1; });
                Vector rowSums(size);
                forEachEntry(pattern, [&](int entry, int row, int) { rowSums[row] += std::abs(values[entry]); });
                const bool isDominant = std::ranges::max(rowSums) < 2;
                for (const auto method :
                     {LinearMethod::DenseGauss, LinearMethod::SparseGauss, LinearMethod::GaussSeidel}) {
                    const auto solver = makeLinearSolver(method, pattern);
                    QCOMPARE_LT(solutionError(*solver, pattern, values), 1e-14);
                    QCOMPARE(solver->determinantSign(), method == LinearMethod::GaussSeidel && !isDominant ? 0 : -1);
                }
            }
        }
    }

    void pivotsInAChain()
    {
        const SparsePattern pattern = bandPattern(30, 1);
        const Vector values = dominated(
            pattern, [](int column) { return column ^ 1; }, [](int) { return 1e9; });
        const auto solver = makeLinearSolver(LinearMethod::SparseGauss, pattern);
        QCOMPARE_LT(solutionError(*solver, pattern, values), 1e-14);
        QCOMPARE(solver->determinantSign(), -1);
    }

    void refusesSingularAndUndefinedMatrices()
    {
        for (const LinearMethod method : directMethods) {
            for (const SparsePattern& pattern :
                 {bandPattern(1, 0), bandPattern(4, 4), bandPattern(20, 1), bandPattern(20, 3)}) {
                const auto solver = makeLinearSolver(method, pattern);
                const Vector good = dominated(pattern, std::identity(), [](int) { return 1; });
                for (std::size_t entry = 0; entry < good.size(); ++entry) {
                    for (const double fault : {NAN, INFINITY}) {
                        Vector bad = good;
                        bad[entry] = fault;
                        QVERIFY(!solver->factor(bad.data()));
                    }
                }
                QCOMPARE_LT(solutionError(*solver, pattern, good), 1e-14);
                Vector singular = good;
                std::fill_n(singular.begin(), pattern.columnStart[1], 0);
                QVERIFY(!solver->factor(singular.data()));
            }
        }
    }

    void gaussSeidelReportsDivergence()
    {
        const SparsePattern pattern = bandPattern(2, 1);
        const auto solver = makeLinearSolver(LinearMethod::GaussSeidel, pattern);
        Vector values{1, 2, 2, 1}, b{1, 0};
        QVERIFY(solver->factor(values.data()));
        QVERIFY(!solver->solve(b.data()));
    }

    void multiplies()
    {
        for (const auto& [rows, columns] : {std::pair(1, 1), {3, 19}, {37, 8}, {2, 0}}) {
            Vector matrix, x(columns), expected(rows);
            std::ranges::generate(x, [&] { return random(); });
            for (int i = 0; i < rows; ++i) {
                for (int j = 0; j < columns; ++j)
                    expected[i] += matrix.emplace_back(random() < 0 ? 0 : random()) * x[j];
            }
            for (const ProductMethod method : {ProductMethod::Dense, ProductMethod::Sparse}) {
                Vector y(rows, NAN);
                makeMatrixProduct(method, rows, columns, matrix)->multiply(x.data(), y.data());
                QCOMPARE(y, expected);
            }
        }
    }
};

QTEST_APPLESS_MAIN(LinearSolverTest)
#include "linear_solver_test.moc"
