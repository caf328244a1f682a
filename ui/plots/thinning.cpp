#include "ui/plots/thinning.h"

#include <algorithm>

namespace understudy {
namespace {

/// The first row from `from` on whose time is past `edge`. It gallops, since that row is seldom far.
std::size_t rowAfter(std::span<const double> times, std::size_t from, double edge)
{
    std::size_t stride = 1;
    for (; from + stride < times.size() && times[from + stride] <= edge; stride *= 2)
        from += stride;
    const auto near = times.subspan(from, std::min(stride, times.size() - from));
    return from + static_cast<std::size_t>(std::ranges::upper_bound(near, edge) - near.begin());
}

} // namespace

Rows rowsWithin(std::span<const double> times, Range range)
{
    const auto begin = static_cast<std::size_t>(std::ranges::lower_bound(times, range.low) - times.begin());
    return {begin, rowAfter(times, begin, range.high)};
}

double valueAt(std::span<const double> times, std::span<const double> values, double time)
{
    const std::size_t after = rowAfter(times, 0, time);
    if (after > 0 && times[after - 1] == time)
        return values[after - 1];
    if (after == 0 || after == times.size())
        return NAN;
    return std::lerp(values[after - 1], values[after], Range{times[after - 1], times[after]}.shareOf(time));
}

void Extent::add(double value)
{
    if (!std::isfinite(value)) [[unlikely]] {
        ++notFinite;
        return;
    }
    low = std::min(low, value);
    high = std::max(high, value);
    lowestPositive = std::min(lowestPositive, value > 0 ? value : HUGE_VAL);
    notPositive += value <= 0 ? 1 : 0;
}

void Extent::add(const Extent& other)
{
    low = std::min(low, other.low);
    high = std::max(high, other.high);
    lowestPositive = std::min(lowestPositive, other.lowestPositive);
    notPositive += other.notPositive;
    notFinite += other.notFinite;
}

Extents::Extents(std::span<const double> values) : m_values(values), m_tree(values.size() / leafSize * 2)
{
    const std::size_t leaves = m_tree.size() / 2;
    for (std::size_t leaf = 0; leaf < leaves; ++leaf) {
        Extent extent;
        for (const double value : values.subspan(leaf * leafSize, leafSize))
            extent.add(value);
        m_tree[leaves + leaf] = extent;
    }
    for (std::size_t node = leaves; node-- > 1;) {
        m_tree[node] = m_tree[2 * node];
        m_tree[node].add(m_tree[2 * node + 1]);
    }
}

Extent Extents::of(Rows rows) const
{
    Extent extent;
    while (rows.begin < rows.end && rows.begin % leafSize != 0)
        extent.add(m_values[rows.begin++]);
    while (rows.begin < rows.end && rows.end % leafSize != 0)
        extent.add(m_values[--rows.end]);
    const std::size_t leaves = m_tree.size() / 2;
    for (std::size_t left = leaves + rows.begin / leafSize, right = leaves + rows.end / leafSize; left < right;
         left /= 2, right /= 2) {
        if (left % 2 == 1)
            extent.add(m_tree[left++]);
        if (right % 2 == 1)
            extent.add(m_tree[--right]);
    }
    return extent;
}

std::vector<Slice> thinned(std::span<const double> x, std::span<const double> y, const Extents& extents,
                           const Axis& axis, int pixels)
{
    std::vector<Slice> slices;
    const auto keep = [&](Rows rows) {
        const Extent extent = extents.of(rows);
        slices.push_back({{x[rows.begin], y[rows.begin]}, {x[rows.end - 1], y[rows.end - 1]}, extent.low, extent.high});
    };
    // The rounding of a log axis must not push its first or last point out.
    constexpr double slack = 1e-9;
    std::size_t next = rowsWithin(x, {axis.valueAt(-slack), -HUGE_VAL}).begin;
    if (next > 0)
        keep({next - 1, next});
    for (int pixel = 1; pixel <= pixels; ++pixel) {
        const std::size_t end = rowAfter(x, next, axis.valueAt(double(pixel) / pixels + slack));
        if (end > next)
            keep({next, end});
        next = end;
    }
    if (next < x.size())
        keep({next, next + 1});
    return slices;
}

} // namespace understudy
