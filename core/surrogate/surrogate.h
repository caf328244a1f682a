#pragma once

#include "core/diagram/block_type.h"
#include "core/surrogate/step/guarded_network.h"
#include "core/surrogate/vary/replay.h"

namespace understudy {

inline constexpr int surrogateFormat = 1;

/// What a `.surrogate` file holds.
struct Surrogate : GuardedNetwork {
    Identity learned;                ///< The block that it stands in for.
    std::string description;         ///< Its kind and size, in words.
    std::vector<double> testedRange; ///< Of each output, over all test runs.
    std::string trainedOn; ///< The inputs that its training started from, packed, for a training that extends it.
    Variation variation;   ///< Its further inputs are the last of `inputNames`.
    std::optional<Replay> replay; ///< For a block without inputs, which has no networks and no other envelope.

    /// The inputs of the block that it learned.
    std::vector<std::string> inputPorts() const
    {
        return {inputNames.begin(), inputNames.end() - static_cast<std::ptrdiff_t>(variation.inputs())};
    }
    bool operator==(const Surrogate&) const = default;
};

/// Throws Error, naming the file, if it is no surrogate, is damaged or is of a newer format.
Surrogate readSurrogate(const std::filesystem::path& file);
/// Atomically. Equal surrogates give equal bytes.
void writeSurrogate(const Surrogate& surrogate, const std::filesystem::path& file);

/// Runs it by itself, on its ports and further inputs for this point. See selfSteppingSurrogate().
std::shared_ptr<const SelfSteppingBlock> selfSteppingAt(const std::shared_ptr<const Surrogate>& surrogate,
                                                        const ParameterPoint& point, bool extrapolate);

/// Equal for equal surrogates.
std::string digestOf(const Surrogate& surrogate);

/// Throws Error, naming the difference, unless `block` is what the surrogate has learned.
void checkIdentity(const Surrogate& surrogate, const Identity& block);

} // namespace understudy
