#include "core/select/nonlinear_features.h"

#include "core/select/problem_class.h"

#include <algorithm>
#include <cmath>

namespace understudy {

ClassInfo nonlinearClass()
{
    static constexpr std::array<std::string_view, 2> methods{"newton", "broyden"};
    static constexpr std::array<std::string_view, std::tuple_size_v<NonlinearFeatures>> features{
        "log_size",          "log_coefficients",       "known_signs",
        "linear_terms",      "higher_order_terms",     "mixed_terms",
        "log_inverse_error", "log_start_error",        "log_density",
        "log_tolerance",     "compiled_step",          "log_newton_over_secant",
        "log_secant_steps",  "log_newton_over_broyden"};
    return {"nonlinear", methods, features};
}

NonlinearFeatures nonlinearFeatures(const LoopShape& shape, const LoopMotion& motion)
{
    const auto bounded = [](double error) { return std::log(error < 1 ? std::max(error, 1e-12) : 1); };
    const PatternShape& pattern = shape.pattern;
    const TermStructure& terms = shape.terms;
    const double termCount = std::max(terms.linear + terms.higherOrder + terms.mixed, 1.0);
    const double logInverse = bounded(motion.inverseError), logStart = bounded(motion.startError);
    const double logTolerance = std::log(shape.rtol);

    // Rough nanoseconds for a step of each method, and for a whole solve.
    constexpr double operation = 0.4;
    const bool isCompiled = shape.newtonStepWork > 0;
    const double solve = std::min(pattern.denseSolveCost(), pattern.sparseSolveCost());
    const double factor = std::min(pattern.denseFactorCost(), pattern.sparseFactorCost());
    const double secantStep = 20 + operation * shape.residualWork + solve + 15 * pattern.size;
    const double newtonStep = isCompiled ? operation * shape.newtonStepWork + 8 * pattern.size
                                         : operation * shape.jacobianWork + factor + 1.5 * solve + 8 * pattern.size;
    const double secantSteps = 3 + std::max(logStart - logTolerance, 0.0) / (1.5 - 0.6 * logInverse);
    const double newton = newtonStep * (2 + std::max(logStart - logTolerance / 2, 0.0) / 6);
    const double broyden = secantStep * secantSteps + (isCompiled ? newtonStep : 0);
    return {std::log(pattern.size),
            std::log(termCount / pattern.size),
            motion.knownSigns,
            terms.linear / termCount,
            terms.higherOrder / termCount,
            terms.mixed / termCount,
            logInverse,
            logStart,
            std::log(pattern.entries / (pattern.size * pattern.size)),
            logTolerance,
            isCompiled ? 1.0 : 0.0,
            std::log(newtonStep / secantStep),
            std::log(secantSteps),
            std::log(newton / broyden)};
}

} // namespace understudy
