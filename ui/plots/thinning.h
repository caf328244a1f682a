#pragma once

#include "ui/plots/axis.h"

#include <QPointF>

#include <cmath>
#include <span>

namespace understudy {

/// Rows from `begin` up to, but without, `end`.
struct Rows {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// The rows whose time is within `range`, ends included.
Rows rowsWithin(std::span<const double> times, Range range);

/// On the straight line between two rows; after a jump at that very time; NaN beyond the curve's ends.
double valueAt(std::span<const double> times, std::span<const double> values, double time);

/// What some values span.
struct Extent {
    double low = HUGE_VAL;
    double high = -HUGE_VAL;
    double lowestPositive = HUGE_VAL;
    std::size_t notPositive = 0;
    std::size_t notFinite = 0; ///< These count towards nothing else.

    void add(double value);
    void add(const Extent& other);
};

/// A pyramid over a column, which gives the extent of any of its stretches in logarithmic time.
class Extents {
public:
    /// `values` must outlive this.
    explicit Extents(std::span<const double> values);

    Extent of(Rows rows) const;

private:
    static constexpr std::size_t leafSize = 64;

    std::span<const double> m_values;
    std::vector<Extent> m_tree; ///< Node i covers nodes 2i and 2i + 1; the second half holds the leaves.
};

/// All that one column of pixels shows of a curve.
struct Slice {
    QPointF first;
    QPointF last;
    double low = 0;
    double high = 0;
};

/// A slice for each of so many pixels along `axis` that holds a point, and one for each neighbour just outside.
/// Every point counts towards one slice's `low` and `high`, so that no spike is lost.
std::vector<Slice> thinned(std::span<const double> x, std::span<const double> y, const Extents& extents,
                           const Axis& axis, int pixels);

} // namespace understudy
