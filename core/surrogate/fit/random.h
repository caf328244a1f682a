#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>

namespace understudy {

/// Random numbers that depend on the seed alone, which the standard distributions do not promise.
class Random {
public:
    explicit Random(std::uint64_t seed) : m_engine(seed) {}

    /// An independent stream, for work that may run on another thread.
    Random fork() { return Random(m_engine()); }

    double uniform(double low = 0, double high = 1)
    {
        return low + (high - low) * static_cast<double>(m_engine() >> 11) * 0x1p-53;
    }
    double logUniform(double low, double high) { return low * std::pow(high / low, uniform()); }
    bool chance(double probability) { return uniform() < probability; }
    std::size_t below(std::size_t count) { return m_engine() % count; }
    double normal()
    {
        const double radius = std::sqrt(-2 * std::log(1 - uniform()));
        return radius * std::cos(2 * std::numbers::pi * uniform());
    }

private:
    std::mt19937_64 m_engine;
};

} // namespace understudy
