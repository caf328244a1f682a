#pragma once

#include "core/select/network.h"
#include "core/study/selector/timings.h"
#include "ui/plots/plot_widget.h"

namespace understudy {

/// The paper's Figure 1: the time of Gauss-Seidel and of Gauss elimination against the strength of the diagonal.
Plot diagonalPlot(std::span<const DiagonalTiming> timings);

/// The paper's Figure 3: each problem's measured benefit against the sum z of one perceptron, and the sigmoid.
Plot benefitPlot(const MethodNetwork& network, const Perceptron& pair, std::span<const Contest> contests);

} // namespace understudy
