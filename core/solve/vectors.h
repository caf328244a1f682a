#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace understudy {

/// Shorter vectors go through scalar loops: a wide load stalls on the scalar stores that have just written f.
/// Both kinds of loop round alike, so results depend on neither this size nor the processor.
constexpr int wideSize = 24;

constexpr int mostTerms = 12;

/// out = base + Σ weights[j]·terms[j], over 1 to mostTerms terms. `out` may be one of the inputs.
void combineWide(int n, double* out, const double* base, int count, const double* weights, const double* const* terms);

template <std::size_t Count>
[[gnu::always_inline]] inline void combine(int n, double* out, const double* base,
                                           const std::array<double, Count>& weights,
                                           const std::array<const double*, Count>& terms)
{
    static_assert(Count <= mostTerms);
    if (n >= wideSize) {
        // Only the copies escape, so the scalar loop keeps the originals in registers.
        const auto weightsCopy = weights;
        const auto termsCopy = terms;
        combineWide(n, out, base, Count, weightsCopy.data(), termsCopy.data());
        return;
    }
    for (int i = 0; i < n; ++i) {
        double sum = base[i];
#pragma GCC unroll 12
        for (std::size_t j = 0; j < Count; ++j)
            sum += weights[j] * terms[j][i];
        out[i] = sum;
    }
}

/// What errors are measured against: atol[i] + rtol·max(|before[i]|, |after[i]|).
struct ErrorScale {
    const double* atol;
    double rtol;
    const double* before;
    const double* after;

    double operator[](int i) const
    {
        const double first = std::abs(before[i]), second = std::abs(after[i]);
        return atol[i] + rtol * (first > second ? first : second);
    }
};

double scaledNormWide(int n, const double* error, ErrorScale scale);

/// The largest |error[i]| / scale[i]. It is infinite if an error or a value of `after` is not finite.
[[gnu::always_inline]] inline double scaledNorm(int n, const double* error, const ErrorScale& scale)
{
    if (n >= wideSize)
        return scaledNormWide(n, error, scale);
    double largest = 0, poison = 0;
    for (int i = 0; i < n; ++i) {
        largest = std::max(largest, std::abs(error[i]) / scale[i]);
        poison += 0 * (error[i] + scale.after[i]);
    }
    return poison == 0 ? largest : std::numeric_limits<double>::infinity();
}

[[gnu::always_inline]] inline bool allFinite(int n, const double* values)
{
    int faults = 0;
    for (int i = 0; i < n; ++i)
        faults |= !std::isfinite(values[i]);
    return faults == 0;
}

} // namespace understudy
