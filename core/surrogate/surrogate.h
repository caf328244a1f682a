#pragma once

#include "core/diagram/block_type.h"
#include "core/surrogate/step/guarded_network.h"

namespace understudy {

inline constexpr int surrogateFormat = 1;

/// What a `.surrogate` file holds.
struct Surrogate : GuardedNetwork {
    Identity learned;                ///< The block that it stands in for.
    std::string description;         ///< Its kind and size, in words.
    std::vector<double> testedRange; ///< Of each output, over all test runs.
    std::string trainedOn; ///< The inputs that its training started from, packed, for a training that extends it.
    bool operator==(const Surrogate&) const = default;
};

/// Throws Error, naming the file, if it is no surrogate, is damaged or is of a newer format.
Surrogate readSurrogate(const std::filesystem::path& file);
/// Atomically. Equal surrogates give equal bytes.
void writeSurrogate(const Surrogate& surrogate, const std::filesystem::path& file);

/// Equal for equal surrogates.
std::string digestOf(const Surrogate& surrogate);

/// Throws Error, naming the difference, unless `block` is what the surrogate has learned.
void checkIdentity(const Surrogate& surrogate, const Identity& block);

} // namespace understudy
