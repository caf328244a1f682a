#include "core/solve/matrix_product.h"

#include "core/solve/vectors.h"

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

private:
    std::vector<double> m_values;
    std::vector<const double*> m_columns;
};

class SparseProduct final : public MatrixProduct {
public:
    SparseProduct(int height, int width, std::span<const double> values) : MatrixProduct(height, width)
    {
        for (int i = 0; i < rows; ++i) {
            for (int j = 0; j < columns; ++j) {
                if (const double value = values[static_cast<std::size_t>(i) * columns + j]; value != 0) {
                    m_values.push_back(value);
                    m_columns.push_back(j);
                }
            }
            m_rowEnds.push_back(m_values.size());
        }
    }

    void multiply(const double* x, double* y) const override
    {
        std::size_t entry = 0;
        for (const std::size_t end : m_rowEnds) {
            double sum = 0;
            for (; entry < end; ++entry)
                sum += m_values[entry] * x[m_columns[entry]];
            *y++ = sum;
        }
    }

private:
    std::vector<double> m_values;
    std::vector<int> m_columns;
    std::vector<std::size_t> m_rowEnds;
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
