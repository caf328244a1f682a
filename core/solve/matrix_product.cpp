#include "core/solve/matrix_product.h"

#include "core/solve/vectors.h"

#include <numeric>
#include <vector>

namespace understudy {
namespace {

/// Adds up columns, which vectorises without changing the order of any row's sum.
class DenseProduct final : public MatrixProduct {
public:
    DenseProduct(int height, int width, std::span<const double> values)
        : MatrixProduct(height, width), m_values(values.size())
    {
        for (int j = 0; j < columns; ++j) {
            double* column = m_values.data() + static_cast<std::size_t>(j) * rows;
            for (int i = 0; i < rows; ++i)
                column[i] = values[static_cast<std::size_t>(i) * columns + j];
            m_columns.push_back(column);
        }
    }

    void multiply(const double* x, double* y) const override
    {
        constexpr int group = 8;
        std::fill_n(y, rows, 0);
        for (int j = 0; j < columns; j += group)
            combineWide(rows, y, y, std::min(group, columns - j), x + j, m_columns.data() + j);
    }

    double cost() const override { return 0.12 * static_cast<double>(m_values.size()); }

private:
    std::vector<double> m_values;
    std::vector<const double*> m_columns;
};

/// Sums several rows of like length side by side, so that no addition waits for the one before it.
class SparseProduct final : public MatrixProduct {
public:
    SparseProduct(int height, int width, std::span<const double> values)
        : MatrixProduct(height, width),
          m_nonzeros(static_cast<double>(std::ssize(values) - std::ranges::count(values, 0.0))), m_order(height)
    {
        const auto row = [&](int i) { return values.subspan(static_cast<std::size_t>(i) * columns, columns); };
        std::vector<std::size_t> lengths(rows);
        for (int i = 0; i < rows; ++i)
            lengths[i] = columns - std::ranges::count(row(i), 0.0);
        std::iota(m_order.begin(), m_order.end(), 0);
        std::ranges::stable_sort(m_order, std::greater(), [&](int i) { return lengths[i]; });
        while (m_order.size() % lanes != 0)
            m_order.push_back(m_order.back());
        for (std::size_t first = 0; first < m_order.size(); first += lanes) {
            const std::size_t start = m_terms.size();
            m_terms.resize(start + lengths[m_order[first]]);
            for (int lane = 0; lane < lanes; ++lane) {
                const std::span<const double> own = row(m_order[first + lane]);
                std::size_t next = start;
                for (int j = 0; j < columns; ++j) {
                    if (own[j] != 0) {
                        m_terms[next].values[lane] = own[j];
                        m_terms[next++].columns[lane] = j;
                    }
                }
            }
            m_ends.push_back(m_terms.size());
        }
    }

    void multiply(const double* x, double* y) const override
    {
        const Terms* terms = m_terms.data();
        const int* row = m_order.data();
        for (const std::size_t end : m_ends) {
            std::array<double, lanes> sums{};
            for (const Terms* const last = m_terms.data() + end; terms != last; ++terms) {
#pragma GCC unroll 8
                for (int lane = 0; lane < lanes; ++lane)
                    sums[lane] += terms->values[lane] * x[terms->columns[lane]];
            }
#pragma GCC unroll 8
            for (const double sum : sums)
                y[*row++] = sum;
        }
    }

    double cost() const override
    {
        return 0.5 * m_nonzeros;
    }

private:
    double m_nonzeros;
    static constexpr int lanes = 8;

    /// One term of each row of a group. Shorter rows end in zeros.
    struct alignas(16) Terms {
        std::array<double, lanes> values{};
        std::array<int, lanes> columns{};
    };

    std::vector<int> m_order; ///< The rows, longest first. The last one is repeated to fill its group.
    std::vector<Terms> m_terms;
    std::vector<std::size_t> m_ends; ///< Of each group's terms.
};

} // namespace

std::unique_ptr<MatrixProduct> makeMatrixProduct(ProductMethod method, int rows, int columns,
                                                 std::span<const double> values)
{
    if (method == ProductMethod::Sparse)
        return std::make_unique<SparseProduct>(rows, columns, values);
    return std::make_unique<DenseProduct>(rows, columns, values);
}

} // namespace understudy
