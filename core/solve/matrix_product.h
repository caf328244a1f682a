#pragma once

#include <memory>
#include <span>

namespace understudy {

enum class ProductMethod { Dense, Sparse };

/// y = A·x for one constant matrix. For finite x, both methods give the same values.
class MatrixProduct {
public:
    MatrixProduct(int height, int width) : rows(height), columns(width) {}
    virtual ~MatrixProduct() = default;
    /// `x` and `y` do not overlap. Several threads may call this at once.
    virtual void multiply(const double* x, double* y) const = 0;
    /// Of one product, in the units of OdeCosts.
    virtual double cost() const = 0;

    const int rows;
    const int columns;
};

/// `values` holds A row by row, and is copied.
std::unique_ptr<MatrixProduct> makeMatrixProduct(ProductMethod method, int rows, int columns,
                                                 std::span<const double> values);

} // namespace understudy
