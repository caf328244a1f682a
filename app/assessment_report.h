#pragma once

#include "core/diagram/value.h"
#include "core/study/assessment.h"
#include "core/study/wording.h"

namespace understudy {

/// The fields of `--json` that `train` and `compare` share.
Fields assessmentFields(const Assessment& assessment);
std::string assessmentText(const Assessment& assessment);

/// `0.0312 %` for 0.000312.
std::string percentText(double share);

} // namespace understudy
