#include "core/solve/linear_methods.h"
#include "core/solve/small_inverse.h"
#include "core/solve/vectors.h"

namespace understudy {
namespace {

template <int N>
class SmallGauss final : public LinearSolver {
public:
    explicit SmallGauss(const SparsePattern& pattern) : m_places(densePlaces(pattern)) {}

    bool factor(const double* values) override
    {
        return m_inverse.invert(values, m_places.data(), static_cast<int>(m_places.size()));
    }

    bool solve(double* b) override
    {
        m_inverse.apply(b, b);
        return true;
    }

    int determinantSign() const override { return m_inverse.determinantSign(); }

private:
    std::vector<int> m_places;
    SmallInverse<N> m_inverse;
};

/// LU with row pivoting, stored by columns, with reciprocals on the diagonal.
class DenseGauss final : public LinearSolver {
public:
    explicit DenseGauss(const SparsePattern& pattern)
        : m_size(pattern.size), m_places(densePlaces(pattern)), m_lu(static_cast<std::size_t>(m_size) * m_size),
          m_pivots(m_size)
    {
    }

    bool factor(const double* values) override
    {
        if (!allFinite(static_cast<int>(m_places.size()), values))
            return false;
        std::ranges::fill(m_lu, 0);
        for (std::size_t entry = 0; entry < m_places.size(); ++entry)
            m_lu[m_places[entry]] = values[entry];
        m_sign = 1;
        for (int k = 0; k < m_size; ++k) {
            double* lower = column(k);
            const double* largest = std::max_element(lower + k, lower + m_size,
                                                     [](double a, double b) { return std::abs(a) < std::abs(b); });
            const int pivot = m_pivots[k] = static_cast<int>(largest - lower);
            const double reciprocal = 1 / *largest;
            if (!std::isfinite(reciprocal * *largest))
                return false;
            if ((pivot != k) != (reciprocal < 0))
                m_sign = -m_sign;
            lower[pivot] = lower[k];
            lower[k] = reciprocal;
            for (int row = k + 1; row < m_size; ++row)
                lower[row] *= reciprocal;
            for (int j = k + 1; j < m_size; ++j)
                eliminate(k, column(j));
        }
        return true;
    }

    bool solve(double* b) override
    {
        for (int k = 0; k < m_size; ++k)
            eliminate(k, b);
        for (int k = m_size - 1; k >= 0; --k) {
            b[k] *= column(k)[k];
            combine<1>(k, b, b, {-b[k]}, {column(k)});
        }
        return true;
    }

    int determinantSign() const override { return m_sign; }

private:
    double* column(int j) { return m_lu.data() + static_cast<std::size_t>(j) * m_size; }

    /// Applies step k of the elimination to a column.
    void eliminate(int k, double* target)
    {
        std::swap(target[k], target[m_pivots[k]]);
        if (target[k] != 0)
            combine<1>(m_size - k - 1, target + k + 1, target + k + 1, {-target[k]}, {column(k) + k + 1});
    }

    int m_size;
    std::vector<int> m_places;
    std::vector<double> m_lu;
    std::vector<int> m_pivots;
    int m_sign = 1;
};

template <int N>
std::unique_ptr<LinearSolver> makeUpTo(const SparsePattern& pattern)
{
    if constexpr (N == 0)
        return std::make_unique<DenseGauss>(pattern);
    else
        return pattern.size == N ? std::make_unique<SmallGauss<N>>(pattern) : makeUpTo<N - 1>(pattern);
}

} // namespace

std::unique_ptr<LinearSolver> makeDenseGauss(const SparsePattern& pattern)
{
    return makeUpTo<largestCompiledInverse>(pattern);
}

} // namespace understudy
