#pragma once

#include <array>
#include <span>
#include <string_view>

namespace understudy {

enum class ProblemClass { Linear, Nonlinear, Ode, Product };
inline constexpr std::array problemClasses{ProblemClass::Linear, ProblemClass::Nonlinear, ProblemClass::Ode,
                                           ProblemClass::Product};

inline constexpr int mostMethods = 6;
inline constexpr int mostFeatures = 24;

/// `allowed` has one bit for each method.
constexpr bool isAllowed(int method, unsigned allowed)
{
    return (allowed >> method & 1U) != 0;
}

/// The inputs and outputs of one class's network. A method's index is the value of its enumerator.
struct ClassInfo {
    std::string_view name; ///< As `selector evaluate` spells it.
    std::span<const std::string_view> methods;
    std::span<const std::string_view> features;
};

// Each is defined beside the code that works out its features.
ClassInfo linearClass();
ClassInfo nonlinearClass();
ClassInfo odeClass();
ClassInfo productClass();

ClassInfo infoOf(ProblemClass problemClass);

} // namespace understudy
