#pragma once

#include "core/solve/ode_method.h"

namespace understudy {

/// Changes between the methods under error control as core/select advises.
std::unique_ptr<OdeMethod> makeAutoMethod(OdeSystem& system, const Tolerance& tolerance);

} // namespace understudy
