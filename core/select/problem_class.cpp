#include "core/select/problem_class.h"

namespace understudy {

ClassInfo infoOf(ProblemClass problemClass)
{
    constexpr std::array describers{linearClass, nonlinearClass, odeClass, productClass};
    return describers[static_cast<int>(problemClass)]();
}

} // namespace understudy
