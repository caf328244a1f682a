#include "core/select/problem_class.h"

namespace understudy {

ClassInfo productClass()
{
    static constexpr auto methods = std::to_array<std::string_view>({"dense", "sparse"});
    static constexpr auto features = std::to_array<std::string_view>({"size"});
    return {"product", methods, features};
}

} // namespace understudy
