#pragma once

#include <array>

namespace understudy {

/// The methods that `auto` chooses among.
enum class OdeChoice { Dopri5, Dop853, Rosenbrock, Bdf };
constexpr int odeChoiceCount = 4;

constexpr bool isImplicit(OdeChoice choice)
{
    return choice == OdeChoice::Rosenbrock || choice == OdeChoice::Bdf;
}

/// What is known of a problem from its last few steps. Before the first step, only its size and tolerance are.
struct OdeFeatures {
    int size = 1;
    double rtol = 1e-6;
    OdeChoice current = OdeChoice::Dopri5;
    int steps = 0; ///< How many the rest was seen in.
                   /// The mean step times the largest |eigenvalue| of ∂f/∂x.
    double stiffness = 0;
    /// The share of steps that ended on a limit or were followed by a restart.
    double cutShare = 0;
    /// Restarts over steps, in the last thousand steps or so.
    double restartShare = 0;
    /// By OdeChoice: methods that have lately been tried here and were slower.
    std::array<bool, odeChoiceCount> barred{};
};

/// Never a barred method, unless it is the current one.
OdeChoice chooseOdeMethod(const OdeFeatures& features);

} // namespace understudy
