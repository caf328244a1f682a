#include "core/select/problem_class.h"

namespace understudy {

ClassInfo nonlinearClass()
{
    static constexpr auto methods = std::to_array<std::string_view>({"newton", "broyden"});
    static constexpr auto features = std::to_array<std::string_view>({"size"});
    return {"nonlinear", methods, features};
}

} // namespace understudy
