#pragma once

#include "ui/plots/plot_model.h"

namespace understudy {

/// The axes that a plot's view has now: as zoomed, or else fitted to the curves that are not hidden.
struct PlotAxes {
    explicit PlotAxes(const PlotModel& model);

    /// The zoom that shows these places of `x`, or as nearly as the curves reach. Nothing stands for the whole.
    std::optional<Range> xZoomFor(Range places) const;

    Axis x;
    Axis y;
    QStringList notes; ///< What the picture cannot show.

private:
    void fitX(const PlotModel& model);
    void fitY(const PlotModel& model);

    Range m_whole;
    std::optional<Range> m_reach; ///< Of overlays too. A path has no such limit.
};

} // namespace understudy
