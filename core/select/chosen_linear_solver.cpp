#include "core/select/chosen_linear_solver.h"

#include "core/select/chooser.h"
#include "core/select/linear_features.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

namespace understudy {
namespace {

using enum LinearMethod;

/// Beyond it, a dense copy of a sparse matrix could exhaust the memory.
constexpr int largestDenseCopy = 2000;
/// Rounding cannot make a matrix with such a diagonal singular.
constexpr double weakestDiagonal = 1.01;

constexpr unsigned bit(LinearMethod method)
{
    return 1U << static_cast<int>(method);
}

class ChosenLinearSolver final : public LinearSolver {
public:
    ChosenLinearSolver(const SparsePattern& pattern, double usualSolves, const SolverContext& context,
                       std::string system, Referee* referee)
        : m_pattern(pattern), m_context(context), m_referee(referee),
          m_chooser(ProblemClass::Linear, context.log, std::move(system)),
          m_interval(factoringsPerChoice(pattern, usualSolves)), m_use{usualSolves}
    {
    }

    bool factor(const double* values) override
    {
        if (--m_untilChoice <= 0 || std::abs(values[m_watched]) < m_weakened) [[unlikely]]
            choose(values);
        if (m_seidel == nullptr) [[likely]]
            return m_active->factor(values);
        if (isOverdrawn())
            return fallBack(values, "gauss_seidel took more sweeps than expected");
        if (!m_seidel->factor(values) || m_seidel->strength().qMin < weakestDiagonal)
            return fallBack(values, "the diagonal became too weak for gauss_seidel");
        return true;
    }

    bool solve(double* b) override
    {
        ++m_solves;
        if (m_untilChoice <= 2) [[unlikely]]
            noteRightSide(b);
        return m_active->solve(b) ||
               (m_seidel != nullptr && fallBack(m_seidel->values(), "gauss_seidel did not converge") &&
                m_active->solve(b));
    }

    int determinantSign() const override { return m_active->determinantSign(); }

private:
    /// Whether Gauss-Seidel has cost more since the choice than elimination would have, and than was foreseen.
    bool isOverdrawn()
    {
        const auto solves = static_cast<double>(m_solves - std::exchange(m_solvesBilled, m_solves));
        if (m_untilChoice < m_interval) {
            m_credit += std::max(m_foreseen, 1.0) * m_shape->eliminationCost(solves) - m_shape->seidelFactorCost() -
                        m_seidel->sweeps() * m_shape->sweepCost;
        }
        return m_credit < 0;
    }

    /// Keeps the last two before a choice.
    void noteRightSide(const double* b)
    {
        m_rightSides[0].swap(m_rightSides[1]);
        m_rightSides[1].assign(b, b + m_pattern.size);
    }

    void choose(const double* values)
    {
        if (m_referee != nullptr)
            m_referee->beginChoosing();
        // A short stretch says little, so the earlier figure counts as a few factorings more.
        constexpr double memory = 4;
        if (m_shape) {
            m_use.solvesPerFactoring = (static_cast<double>(m_solves) + memory * m_use.solvesPerFactoring) /
                                       (m_interval - m_untilChoice + memory);
        } else {
            m_shape.emplace(m_pattern);
        }
        auto& [before, last] = m_rightSides;
        m_use.startError = before.empty() ? 1 : startError(m_pattern.size, before.data(), last.data());
        before.resize(m_pattern.size);
        last.resize(m_pattern.size);
        const DiagonalStrength strength = diagonalStrength(m_pattern, values, before.data(), last.data());
        before.clear();
        last.clear();
        m_untilChoice = m_interval;
        m_solves = m_solvesBilled = 0;
        m_credit = 0;
        m_foreseen = seidelOverElimination(*m_shape, strength, m_use);
        const bool converges = strength.qMin >= weakestDiagonal;
        m_weakened = 0;
        if (converges && m_foreseen < 1.5) {
            const auto first = m_pattern.rows.begin();
            const int row = strength.weakestRow;
            m_watched =
                static_cast<int>(std::find(first + m_pattern.columnStart[row], m_pattern.rows.end(), row) - first);
            m_weakened = std::abs(values[m_watched]) / std::max(2.0, std::cbrt(strength.qMin));
        }
        m_features = linearFeatures(*m_shape, strength, m_use);
        const unsigned allowed = fitting() & (converges ? Chooser::anyMethod : ~bit(GaussSeidel));
        auto method = static_cast<LinearMethod>(m_chooser.choose(m_features, m_context.now(), allowed));
        if (m_referee != nullptr) {
            m_referee->endChoosing();
            method = static_cast<LinearMethod>(m_referee->asked(m_features, allowed));
        }
        use((bit(method) & fitting()) != 0 ? method : SparseGauss);
    }

    unsigned fitting() const
    {
        const bool fits = m_pattern.size <= largestDenseCopy || 10 * m_shape->entries > m_shape->size * m_shape->size;
        return fits ? Chooser::anyMethod : ~bit(DenseGauss);
    }

    /// Changes to the better elimination until the next choice, and factors with it.
    bool fallBack(const double* values, std::string_view reason)
    {
        const int method = Chooser(ProblemClass::Linear).choose(m_features, 0, fitting() & ~bit(GaussSeidel));
        m_chooser.overrule(method, m_context.now(), reason);
        use(static_cast<LinearMethod>(method));
        return m_active->factor(values);
    }

    void use(LinearMethod method)
    {
        auto& solver = m_solvers[static_cast<int>(method)];
        if (!solver)
            solver = makeLinearSolver(method, m_pattern);
        m_active = solver.get();
        m_seidel = method == GaussSeidel ? static_cast<GaussSeidelSolver*>(m_active) : nullptr;
    }

    LinearSolver* m_active = nullptr;
    GaussSeidelSolver* m_seidel = nullptr; ///< The active one, if it is that.
    int m_untilChoice = 0;
    int m_watched = 0;     ///< The diagonal entry of the weakest row,
    double m_weakened = 0; ///< and the size below which it calls for a new choice.
    long m_solves = 0;
    long m_solvesBilled = 0;
    double m_credit = 0;
    double m_foreseen = 1; ///< The cost of Gauss-Seidel over that of elimination, at the last choice.

    const SparsePattern& m_pattern;
    SolverContext m_context;
    Referee* m_referee;
    Chooser m_chooser;
    int m_interval;
    LinearUse m_use;
    std::optional<PatternShape> m_shape;
    LinearFeatures m_features{};
    std::array<std::vector<double>, 2> m_rightSides;
    std::array<std::unique_ptr<LinearSolver>, 3> m_solvers;
};

} // namespace

std::unique_ptr<LinearSolver> makeChosenLinearSolver(const SparsePattern& pattern, double usualSolves,
                                                     const SolverContext& context, std::string system, Referee* referee)
{
    auto solver = std::make_unique<ChosenLinearSolver>(pattern, usualSolves, context, std::move(system), referee);
    if (context.witness != nullptr)
        return context.witness->watch(std::move(solver), pattern, usualSolves);
    return solver;
}

int factoringsPerChoice(const SparsePattern& pattern, double usualSolves)
{
    const double work = (usualSolves + 3) * (static_cast<double>(pattern.rows.size()) + 2.0 * pattern.size + 10);
    return static_cast<int>(std::max(1e6 / work, 128 / (usualSolves + 3)));
}

} // namespace understudy
