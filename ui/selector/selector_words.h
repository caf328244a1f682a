#pragma once

#include "core/select/problem_class.h"

#include <QString>

namespace understudy {

QString classTitle(ProblemClass problemClass);
/// As `--method` and the reports spell it.
QString methodTitle(ProblemClass problemClass, int method);

/// `Density` and `0.25`, where the network is given `log_density` and its logarithm.
QStringList featureCells(ProblemClass problemClass, int feature, double value);

} // namespace understudy
