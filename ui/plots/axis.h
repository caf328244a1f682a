#pragma once

#include "ui/plots/plot.h"

namespace understudy {

struct Tick {
    double share = 0; ///< Of the axis.
    QString label;
};

struct Ticks {
    std::vector<Tick> marks;
    QString offset; ///< What the labels are relative to, where they would otherwise grow too long to read.
};

/// Maps a table's values to places along one side of a plot. On a log axis a place is a number of decades.
struct Axis {
    enum class Scale {
        Linear,
        Log,
        Decades, ///< A log axis whose values are already log10 of what it shows.
    };

    Range range; ///< Of places.
    Scale scale = Scale::Linear;
    QString unit;
    bool countsThings = false; ///< Ticks are then whole numbers.

    /// Minus infinity for a value that a log axis cannot show.
    double placeOf(double value) const;
    double valueOf(double place) const;
    double shareOf(double value) const { return range.shareOf(placeOf(value)); }
    double valueAt(double share) const { return valueOf(range.at(share)); }
    /// The quantity that a table's value stands for.
    double meaningOf(double value) const;

    /// At most about so many.
    Ticks ticks(int parts) const;
    /// How many significant digits tell neighbouring pixels apart.
    int digits() const;
    QString text(double quantity, int digits) const;
};

/// A round step (1, 2 or 5 times a power of ten) that divides `width` into at most so many parts.
double roundStep(double width, int parts);

/// A range to draw in: somewhat wider than `range`, and never empty.
Range withHeadroom(Range range);

/// Whether doubles can tell the pixels of an axis over `range` apart.
bool isDrawable(Range range);

} // namespace understudy
