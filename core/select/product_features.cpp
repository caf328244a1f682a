#include "core/select/product_features.h"

#include "core/select/problem_class.h"

#include <cmath>

namespace understudy {

ClassInfo productClass()
{
    static constexpr std::array<std::string_view, 2> methods{"dense", "sparse"};
    static constexpr std::array<std::string_view, std::tuple_size_v<ProductFeatures>> features{
        "log_rows", "log_columns", "log_density", "density", "log_sparse_over_dense"};
    return {"product", methods, features};
}

ProductFeatures productFeatures(double rows, double columns, double entries)
{
    const double density = entries / (rows * columns);
    // Rough nanoseconds.
    const double dense = columns * (0.25 + 0.068 * rows);
    const double sparse = 0.5 * rows + 0.2 * entries;
    return {std::log(rows), std::log(columns), std::log(density), density, std::log(sparse / dense)};
}

} // namespace understudy
