#include "core/solve/vectors.h"

// AVX2 brings no fused multiply-add with it, so both clones give the same bits.
#if defined(__x86_64__)
#define UNDERSTUDY_WIDE [[gnu::target_clones("avx2", "default")]]
#else
#define UNDERSTUDY_WIDE
#endif

namespace understudy {
namespace {

template <int Count>
[[gnu::always_inline]] inline void combineUpTo(int n, double* out, const double* base, int count, const double* weights,
                                               const double* const* terms)
{
    if constexpr (Count > 1) {
        if (count < Count)
            return combineUpTo<Count - 1>(n, out, base, count, weights, terms);
    }
    std::array<double, Count> weight;
    std::array<const double*, Count> term;
    std::copy_n(weights, Count, weight.begin());
    std::copy_n(terms, Count, term.begin());
#pragma omp simd
    for (int i = 0; i < n; ++i) {
        double sum = base[i];
#pragma GCC unroll 12
        for (int j = 0; j < Count; ++j)
            sum += weight[j] * term[j][i];
        out[i] = sum;
    }
}

} // namespace

UNDERSTUDY_WIDE void combineWide(int n, double* out, const double* base, int count, const double* weights,
                                 const double* const* terms)
{
    combineUpTo<mostTerms>(n, out, base, count, weights, terms);
}

UNDERSTUDY_WIDE double scaledNormWide(int n, const double* error, ErrorScale scale)
{
    double largest = 0, poison = 0;
#pragma omp simd reduction(max : largest) reduction(+ : poison)
    for (int i = 0; i < n; ++i) {
        const double ratio = std::abs(error[i]) / scale[i];
        largest = largest > ratio ? largest : ratio;
        poison += 0 * (error[i] + scale.after[i]);
    }
    return poison == 0 ? largest : std::numeric_limits<double>::infinity();
}

} // namespace understudy
