#pragma once

#include "core/study/assessment.h"
#include "core/study/run.h"

namespace understudy {

/// Runs and times the whole diagram with its real blocks, and with its surrogates: those that the diagram has swapped
/// in and those of `options.swaps`. The surrogates run outside their envelopes too. Throws Error if there is none.
Assessment compareDiagram(const Diagram& diagram, const RunOptions& options, const Registry& registry,
                          const Progress& progress = {});

} // namespace understudy
