#include "ui/plots/thinning.h"

#include <algorithm>
#include <cmath>

namespace understudy {

QList<QPointF> thinned(std::span<const double> x, std::span<const double> y, Range shown, int pixels)
{
    QList<QPointF> points;
    const auto keep = [&](std::size_t i) {
        if (std::isfinite(y[i]))
            points.append({x[i], y[i]});
    };
    auto next = static_cast<std::size_t>(std::ranges::lower_bound(x, shown.low) - x.begin());
    if (next > 0)
        keep(next - 1);
    for (int pixel = 1; pixel <= pixels; ++pixel) {
        const double edge = pixel == pixels ? shown.high : shown.at(double(pixel) / pixels);
        const auto end = static_cast<std::size_t>(std::ranges::upper_bound(x, edge) - x.begin());
        if (end <= next)
            continue;
        std::size_t lowest = next;
        std::size_t highest = next;
        Range seen{HUGE_VAL, -HUGE_VAL};
        for (std::size_t i = next; i < end; ++i) {
            if (y[i] < seen.low) [[unlikely]] {
                seen.low = y[i];
                lowest = i;
            }
            if (y[i] >= seen.high) [[unlikely]] {
                seen.high = y[i];
                highest = i;
            }
        }
        keep(std::min(lowest, highest));
        if (lowest != highest)
            keep(std::max(lowest, highest));
        next = end;
    }
    if (next < x.size())
        keep(next);
    return points;
}

double roundStep(double width, int parts)
{
    const double least = width / std::max(parts, 1) * (1 - 1e-9);
    const double power = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * power >= least)
            return factor * power;
    }
    return 10 * power;
}

} // namespace understudy
