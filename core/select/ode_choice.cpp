#include "core/select/ode_choice.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace understudy {
namespace {

/// The stiffness up to which an explicit method's step is set by accuracy: well inside its stability region (3.3 and
/// 6.1), and not far above what following the fastest mode to this tolerance would give.
double explicitReach(OdeChoice method, double rtol)
{
    return method == OdeChoice::Dop853 ? std::min(2.5, 25 * std::pow(rtol, 1.0 / 8))
                                       : std::min(2.2, 30 * std::pow(rtol, 1.0 / 5));
}

bool isStiff(const OdeFeatures& features)
{
    if (features.current == OdeChoice::Rosenbrock)
        return features.stiffness > 2 * explicitReach(OdeChoice::Dopri5, features.rtol);
    if (features.current == OdeChoice::Bdf)
        return features.stiffness > explicitReach(OdeChoice::Dopri5, features.rtol);
    return features.cutShare < 0.5 && features.stiffness > explicitReach(features.current, features.rtol);
}

} // namespace

OdeChoice chooseOdeMethod(const OdeFeatures& features)
{
    using enum OdeChoice;
    const auto firstOpen = [&](std::initializer_list<OdeChoice> ranking, OdeChoice otherwise) {
        for (const OdeChoice choice : ranking) {
            if (choice == features.current || !features.barred[static_cast<int>(choice)])
                return choice;
        }
        return otherwise;
    };

    // A step of Dop853 costs two of Dopri5, so it only pays where it may be much longer.
    const bool highOrder =
        features.rtol < 2e-5 && features.steps > 0 && features.cutShare < (features.current == Dop853 ? 0.6 : 0.25);
    const OdeChoice fallback = features.current;
    const OdeChoice explicitChoice = highOrder ? firstOpen({Dop853, Dopri5}, fallback) : firstOpen({Dopri5}, fallback);
    if (!isStiff(features))
        return explicitChoice;

    // Bdf reuses its factors over many steps, but starts from order 1 after every restart.
    if (features.size > 30 && features.restartShare < (features.current == Bdf ? 0.003 : 0.002))
        return firstOpen({Bdf, Rosenbrock}, explicitChoice);
    return firstOpen({Rosenbrock}, explicitChoice);
}

} // namespace understudy
