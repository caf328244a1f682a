#pragma once

#include <array>
#include <cmath>
#include <utility>

namespace understudy {

/// The inverse of a small matrix, by Gauss-Jordan elimination with pivoting. A product with it has none of the long
/// chains of dependent operations that triangular solves have, and those set the pace at this size.
template <int N>
class SmallInverse {
public:
    /// Inverts the matrix with `values` at `places` (see densePlaces()). Returns false if it is singular or not finite.
    bool invert(const double* values, const int* places, int count)
    {
        m_a.fill(0);
        for (int entry = 0; entry < count; ++entry)
            m_a[places[entry]] = values[entry];
        m_negative = false;
        std::array<int, N> pivots;
#pragma GCC unroll 8
        for (int k = 0; k < N; ++k) {
            pivots[k] = choosePivot(k);
            if (!eliminate(k))
                return false;
        }
        for (int k = N - 2; k >= 0; --k) {
            if (pivots[k] != k) {
                for (int column = 0; column < N; ++column)
                    std::swap(at(k, column), at(pivots[k], column));
            }
        }
        return true;
    }

    /// x = A⁻¹·b; they may be one vector.
    [[gnu::always_inline]] void apply(const double* b, double* x) const
    {
        std::array<double, N> sum;
#pragma GCC unroll 12
        for (int row = 0; row < N; ++row)
            sum[row] = m_a[row] * b[0];
#pragma GCC unroll 12
        for (int column = 1; column < N; ++column) {
#pragma GCC unroll 12
            for (int row = 0; row < N; ++row)
                sum[row] += m_a[column * N + row] * b[column];
        }
#pragma GCC unroll 12
        for (int row = 0; row < N; ++row)
            x[row] = sum[row];
    }

    int determinantSign() const
    {
        return m_negative ? -1 : 1;
    }

private:
    double& at(int row, int column)
    {
        return m_a[column * N + row];
    }

    /// Exchanges columns, since they are contiguous. The diagonal is preferred, which keeps this branch predictable.
    [[gnu::always_inline]] int choosePivot(int k)
    {
        int pivot = k;
        double largest = 4 * std::abs(at(k, k));
        for (int column = k + 1; column < N; ++column) {
            if (std::abs(at(k, column)) > largest) [[unlikely]] {
                largest = std::abs(at(k, column));
                pivot = column;
            }
        }
        if (pivot != k) {
            for (int row = 0; row < N; ++row)
                std::swap(at(row, k), at(row, pivot));
            m_negative = !m_negative;
        }
        return pivot;
    }

    /// Every infinity or NaN in the matrix spreads to some pivot.
    [[gnu::always_inline]] bool eliminate(int k)
    {
        const double pivot = at(k, k), reciprocal = 1 / pivot;
        m_negative ^= pivot < 0;
        std::array<double, N> scaled;
#pragma GCC unroll 12
        for (int row = 0; row < N; ++row)
            scaled[row] = row == k ? reciprocal : at(row, k) * reciprocal;
        for (int column = 0; column < N; ++column) {
            const double multiple = at(k, column);
#pragma GCC unroll 12
            for (int row = 0; row < N; ++row)
                at(row, column) = (row == k ? 0 : at(row, column)) - multiple * scaled[row];
        }
#pragma GCC unroll 12
        for (int row = 0; row < N; ++row)
            at(row, k) = scaled[row];
        return std::isfinite(pivot * reciprocal);
    }

    alignas(16) std::array<double, N * N> m_a{};
    bool m_negative = false;
};

} // namespace understudy
