#include "core/select/problem_class.h"

namespace understudy {

ClassInfo odeClass()
{
    static constexpr auto methods = std::to_array<std::string_view>({"dopri5", "dop853", "rosenbrock", "bdf"});
    static constexpr auto features = std::to_array<std::string_view>({"size"});
    return {"ode", methods, features};
}

} // namespace understudy
