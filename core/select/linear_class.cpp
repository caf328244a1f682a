#include "core/select/problem_class.h"

namespace understudy {

ClassInfo linearClass()
{
    static constexpr auto methods = std::to_array<std::string_view>({"dense_gauss", "sparse_gauss", "gauss_seidel"});
    static constexpr auto features = std::to_array<std::string_view>({"size"});
    return {"linear", methods, features};
}

} // namespace understudy
