#pragma once

#include "core/select/chooser.h"
#include "core/study/selector/evaluation.h"

namespace understudy {

/// The paper's table for each class.
std::string reportText(const std::vector<Evaluation>& evaluations);
Fields reportFields(const std::vector<Evaluation>& evaluations);

/// One object for each decision, in the order in which they were made.
Value::List reportList(const DecisionLog& log);

} // namespace understudy
