#pragma once

#include "ui/plots/plot.h"

namespace understudy {

/// What one sink or probe has been shown, or else the Outports.
struct Pane {
    std::string block; ///< Its path; `BLOCK.PORT` for a probe, and empty for the Outports.
    std::string type;
    std::shared_ptr<const Table> table; ///< Its columns are named as the ports.
    std::size_t channels = 0;           ///< The table may hold only the first of them.
    bool isThinned = false;

    QString title;
    std::vector<QString> legend; ///< For each column.
    int firstSeries = 0;
    bool isPinned = false;
    bool isComplete = false; ///< Its run has come to its end.
};

/// A run, as far as it has got.
struct Traces {
    std::vector<Pane> panes;
    Range span;
};

} // namespace understudy
