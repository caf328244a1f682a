#pragma once

#include "core/surrogate/step/network.h"

#include <memory>

namespace understudy {

/// Minimises the mean of (row·w − b)² plus a ridge term, for many right-hand sides b, through the normal equations.
class LeastSquares {
public:
    enum class Precision {
        Double,
        Single, ///< Several times as fast. It adds the little damping that its rounding needs.
    };

    explicit LeastSquares(int unknowns, Precision precision = Precision::Double);
    ~LeastSquares();

    /// Zeros to fill in, which stay valid until the next call. There are whole lanes of them.
    float* addRow();
    void clear();
    std::size_t rows() const;

    /// Call after the last addRow(), and again for another ridge. Returns false if the problem is singular.
    bool factor(double ridge);
    /// `bias`, if given, is added to the mean of row·b.
    std::vector<double> solve(std::span<const float> b, std::span<const double> bias = {}) const;
    /// row·w for each row.
    std::vector<float> times(std::span<const double> w) const;

private:
    struct Data;
    std::unique_ptr<Data> m_data;
};

} // namespace understudy
