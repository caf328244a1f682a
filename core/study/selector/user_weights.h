#pragma once

#include "core/select/network.h"

#include <filesystem>

namespace understudy {

inline constexpr std::size_t mostWeightsBytes = 1 << 20;

/// Beside the library.
std::filesystem::path userWeightsFile();

/// Makes the user's weights current, or the shipped ones if there are none. If the user's cannot be used, the shipped
/// ones are, and the warning that says so is returned.
std::string loadUserWeights();
/// Writes them as the user's, and makes them current. After an Error the old ones stay.
void installUserWeights(const Selector& selector);
/// Returns to the shipped weights. False if the user had none.
bool removeUserWeights();
bool usesShippedWeights();

} // namespace understudy
