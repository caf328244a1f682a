#pragma once

#include "core/surrogate/step/network.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <type_traits>
#include <utility>

/// Compiles a function, with all that it calls, for each instruction set. The loader picks one.
#if defined(__x86_64__) && !defined(__clang__)
#define UNDERSTUDY_VECTORISED __attribute__((target_clones("arch=x86-64-v3", "default"), flatten))
#else
#define UNDERSTUDY_VECTORISED __attribute__((flatten))
#endif

namespace understudy {

inline constexpr int laneCount = 8;
using Lanes = float __attribute__((vector_size(laneCount * sizeof(float))));

constexpr int wholeLanes(int count)
{
    return (count + laneCount - 1) / laneCount * laneCount;
}

[[gnu::always_inline]] inline Lanes load(const float* from)
{
    Lanes lanes;
    std::memcpy(&lanes, from, sizeof lanes);
    return lanes;
}

[[gnu::always_inline]] inline void store(float* to, const Lanes& lanes)
{
    std::memcpy(to, &lanes, sizeof lanes);
}

[[gnu::always_inline]] inline float sumOf(const Lanes& v)
{
    const auto half = __builtin_shufflevector(v, v, 0, 1, 2, 3) + __builtin_shufflevector(v, v, 4, 5, 6, 7);
    const auto pair = half + __builtin_shufflevector(half, half, 2, 3, 2, 3);
    return pair[0] + pair[1];
}

[[gnu::always_inline]] inline Lanes activation(const Lanes& drive)
{
    const Lanes limit = Lanes{} + softStepLimit;
    const Lanes capped = drive < limit ? drive : limit;
    return softStep<Lanes>(capped > -limit ? capped : -limit);
}

/// `count` is a whole number of lanes.
[[gnu::always_inline]] inline float dot(const float* a, const float* b, int count)
{
    Lanes sum{};
    for (int i = 0; i < count; i += laneCount)
        sum += load(a + i) * load(b + i);
    return sumOf(sum);
}

/// Columns [first, first + count) of the weights, with zeros up to a whole number of lanes.
inline Weights paddedColumns(const Weights& weights, int first, int count)
{
    Weights padded(weights.rows, wholeLanes(count));
    for (int i = 0; i < weights.rows; ++i)
        std::copy_n(weights[i] + first, count, padded[i]);
    return padded;
}

/// The distance between the rows of an n×n matrix. Longer rows are filled up with zeros to whole lanes.
constexpr int rowStride(int n)
{
    return n <= laneCount / 2 ? n : wholeLanes(n);
}

/// row −= factor·pivotRow, with row[k] counting as zero.
[[gnu::always_inline]] inline void eliminate(float* row, const float* pivotRow, int k, int n, bool inLanes)
{
    const float factor = row[k];
    if (!inLanes) {
        for (int j = 0; j < n; ++j)
            row[j] = (j == k ? 0 : row[j]) - factor * pivotRow[j];
        return;
    }
    constexpr Lanes columns{0, 1, 2, 3, 4, 5, 6, 7};
    for (int j = 0; j < n; j += laneCount) {
        const Lanes kept = columns == static_cast<float>(k - j) ? Lanes{} : load(row + j);
        store(row + j, kept - factor * load(pivotRow + j));
    }
}

/// Inverts an n×n matrix in place. `stride` is n or rowStride(n). A singular one gives values that are not finite.
[[gnu::always_inline]] inline void invert(float* a, int n, std::ptrdiff_t stride)
{
    int pivots[2 * Network::mostImplicitStates];
    for (int k = 0; k < n; ++k) {
        int pivot = k;
        for (int i = k + 1; i < n; ++i)
            pivot = std::abs(a[i * stride + k]) > std::abs(a[pivot * stride + k]) ? i : pivot;
        pivots[k] = pivot;
        float* row = a + k * stride;
        for (int j = 0; j < n && pivot != k; ++j)
            std::swap(row[j], a[pivot * stride + j]);
        const float scale = 1 / std::exchange(row[k], 1.F);
        for (int j = 0; j < n; ++j)
            row[j] *= scale;
        for (int i = 0; i < n; ++i) {
            if (i != k)
                eliminate(a + i * stride, row, k, n, stride % laneCount == 0);
        }
    }
    for (int k = n - 1; k >= 0; --k) {
        for (int i = 0; i < n && pivots[k] != k; ++i)
            std::swap(a[i * stride + k], a[i * stride + pivots[k]]);
    }
}

/// Calls `work` with a small `size` as a constant, so that its loops unroll, and with a larger one as it is.
template <typename Work>
auto withSize(int size, Work work)
{
    switch (size) {
    case 1:
        return work(std::integral_constant<int, 1>{});
    case 2:
        return work(std::integral_constant<int, 2>{});
    case 3:
        return work(std::integral_constant<int, 3>{});
    case 4:
        return work(std::integral_constant<int, 4>{});
    default:
        return work(size);
    }
}

} // namespace understudy
