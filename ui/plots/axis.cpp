#include "ui/plots/axis.h"

#include "ui/common/text.h"

#include <algorithm>
#include <cmath>

namespace understudy {
namespace {

constexpr double largestValue = 1e300;

double sizeOf(Range range)
{
    return std::max(std::abs(range.low), std::abs(range.high));
}

QString valueText(double value, double size, const QString& unit, int digits)
{
    const bool takesPrefix = unit != "%" && unit != "dB" && unit != "°";
    return siTextLike(value, takesPrefix ? size : 1, unit, digits).replace(" °", "°");
}

/// Angles read best in parts of a turn.
double angleStep(double step)
{
    return step <= 10 ? step : step <= 30 ? 30 : 45 * std::exp2(std::ceil(std::log2(step / 50)));
}

/// Ticks at even steps of `quantities`, which is what the axis spans.
Ticks evenTicks(const Axis& axis, Range quantities, int parts)
{
    double step = roundStep(quantities.width(), parts);
    step = axis.unit == "°" ? angleStep(step) : axis.countsThings ? std::max(step, 1.0) : step;
    Ticks ticks;
    double offset = 0;
    if (sizeOf(quantities) > 5000 * step) {
        const double grain = std::pow(10, std::ceil(std::log10(quantities.width())));
        offset = grain * std::round(quantities.at(0.5) / grain);
        ticks.offset = axis.text(offset, 15);
    }
    const Range rest{quantities.low - offset, quantities.high - offset};
    for (auto k = std::llround(std::ceil(rest.low / step - 1e-6)); double(k) <= rest.high / step + 1e-6; ++k) {
        const double value = double(k) * step;
        const double share =
            axis.scale == Axis::Scale::Linear ? rest.shareOf(value) : axis.range.shareOf(std::log10(offset + value));
        const QString sign = offset != 0 && k > 0 ? "+" : "";
        ticks.marks.push_back({std::clamp(share, 0.0, 1.0), sign + valueText(value, sizeOf(rest), axis.unit, 6)});
    }
    return ticks;
}

Ticks decadeTicks(const Axis& axis, int parts)
{
    const Range range = axis.range;
    const double room = range.width() / parts;
    const int stride = static_cast<int>(std::ceil(room));
    const auto factors = room < 0.3 || range.width() < 1.3 ? std::vector{1.0, 2.0, 5.0} : std::vector{1.0};
    Ticks ticks;
    for (int decade = stride * static_cast<int>(std::floor(range.low / stride)); decade < range.high + 1;
         decade += stride) {
        for (const double factor : factors) {
            if (const double share = range.shareOf(decade + std::log10(factor)); share > -1e-9 && share < 1 + 1e-9)
                ticks.marks.push_back({std::clamp(share, 0.0, 1.0), axis.text(factor * std::pow(10, decade), 6)});
        }
    }
    return ticks;
}

} // namespace

double Axis::placeOf(double value) const
{
    if (scale != Scale::Log)
        return value;
    return value <= 0 ? -HUGE_VAL : std::log10(value);
}

double Axis::valueOf(double place) const
{
    return scale == Scale::Log ? std::pow(10, place) : place;
}

double Axis::meaningOf(double value) const
{
    return scale == Scale::Decades ? std::pow(10, value) : value;
}

Ticks Axis::ticks(int parts) const
{
    parts = std::max(parts, 2);
    if (scale == Scale::Linear)
        return evenTicks(*this, range, parts);
    if (range.width() >= 0.7)
        return decadeTicks(*this, parts);
    const Range quantities{std::pow(10, range.low), std::pow(10, range.high)};
    // The steps crowd towards the top.
    const int fewer = range.width() > 0.2 ? std::max(parts / 2, 2) : parts;
    return isDrawable(quantities) ? evenTicks(*this, quantities, fewer) : Ticks{};
}

int Axis::digits() const
{
    const double ratio = (scale == Scale::Linear ? sizeOf(range) : 1) / range.width();
    return std::clamp(4 + static_cast<int>(std::log10(ratio)), 4, 15);
}

QString Axis::text(double quantity, int digits) const
{
    return std::isfinite(quantity) ? valueText(quantity, quantity, unit, digits) : QString("–");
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

Range withHeadroom(Range range)
{
    if (!(range.low <= range.high))
        return {};
    range = {std::clamp(range.low, -largestValue, largestValue), std::clamp(range.high, -largestValue, largestValue)};
    const double size = sizeOf(range);
    const bool isFlat = range.width() < 1e-11 * size || !isDrawable(range); // What varies then is rounding.
    const double room = !isFlat ? 0.07 * range.width() : (size > 1e-280 ? size / 2 : 1);
    return {range.low - room, range.high + room};
}

bool isDrawable(Range range)
{
    return range.width() > std::max(1e-13 * sizeOf(range), 1e-290) && sizeOf(range) < 10 * largestValue;
}

} // namespace understudy
