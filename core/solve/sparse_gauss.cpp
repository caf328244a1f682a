#include "core/solve/linear_methods.h"
#include "core/solve/vectors.h"

#include <suitesparse/klu.h>

#include <new>

namespace understudy {
namespace {

bool isOdd(const int* permutation, int size)
{
    std::vector<bool> seen(size);
    bool odd = false;
    for (int start = 0; start < size; ++start) {
        for (int i = start; !seen[i]; i = permutation[i]) {
            seen[i] = true;
            odd ^= i != start;
        }
    }
    return odd;
}

/// KLU, which keeps its pivots from one matrix to the next for as long as they stay sound.
class SparseGauss final : public LinearSolver {
public:
    explicit SparseGauss(const SparsePattern& pattern) : m_pattern(pattern)
    {
        klu_defaults(&m_common);
        m_common.tol = 0.01;
    }

    SparseGauss(const SparseGauss&) = delete;
    SparseGauss& operator=(const SparseGauss&) = delete;

    ~SparseGauss() override
    {
        klu_free_numeric(&m_numeric, &m_common);
        klu_free_symbolic(&m_symbolic, &m_common);
    }

    bool factor(const double* values) override
    {
        if (!allFinite(static_cast<int>(m_pattern.rows.size()), values))
            return false;
        // KLU only reads these, though its declarations lack const.
        auto* starts = const_cast<int*>(m_pattern.columnStart.data());
        auto* rows = const_cast<int*>(m_pattern.rows.data());
        auto* entries = const_cast<double*>(values);
        const auto reciprocalGrowth = [&] {
            klu_rgrowth(starts, rows, entries, m_symbolic, m_numeric, &m_common);
            return m_common.rgrowth;
        };
        if (m_numeric && klu_refactor(starts, rows, entries, m_symbolic, m_numeric, &m_common) && hasPivots() &&
            reciprocalGrowth() > 1e-3 * m_freshReciprocalGrowth)
            return true;

        if (!m_symbolic)
            m_symbolic = klu_analyze(m_pattern.size, starts, rows, &m_common);
        klu_free_numeric(&m_numeric, &m_common);
        if (m_symbolic)
            m_numeric = klu_factor(starts, rows, entries, m_symbolic, &m_common);
        if (m_common.status == KLU_OUT_OF_MEMORY || m_common.status == KLU_TOO_LARGE)
            throw std::bad_alloc();
        if (!m_numeric)
            return false;
        m_freshReciprocalGrowth = reciprocalGrowth();
        m_oddPermutations = isOdd(m_numeric->Pnum, m_pattern.size) != isOdd(m_symbolic->Q, m_pattern.size);
        return hasPivots();
    }

    bool solve(double* b) override { return klu_solve(m_symbolic, m_numeric, m_pattern.size, 1, b, &m_common) != 0; }

    int determinantSign() const override
    {
        const auto negatives = std::count_if(pivots(), pivots() + m_pattern.size, [](double u) { return u < 0; });
        return (negatives % 2 == 1) != m_oddPermutations ? -1 : 1;
    }

private:
    const double* pivots() const { return static_cast<const double*>(m_numeric->Udiag); }

    /// klu_refactor does not look at blocks of one unknown.
    bool hasPivots() const
    {
        return std::all_of(pivots(), pivots() + m_pattern.size, [](double u) { return std::isnormal(u); });
    }

    const SparsePattern& m_pattern;
    klu_common m_common{};
    klu_symbolic* m_symbolic = nullptr;
    klu_numeric* m_numeric = nullptr;
    double m_freshReciprocalGrowth = 1;
    bool m_oddPermutations = false;
};

} // namespace

std::unique_ptr<LinearSolver> makeSparseGauss(const SparsePattern& pattern)
{
    return std::make_unique<SparseGauss>(pattern);
}

} // namespace understudy
