#pragma once

#include "core/surrogate/fit/record.h"
#include "core/surrogate/step/guarded_network.h"

#include <functional>

namespace understudy {

/// Inputs that swing between the ends of their range.
struct Swings {
    int count = 0;
    double first = 0;       ///< From the start of the first swing to that of the next.
    double last = 0;        ///< The same for the last one; those between change by equal factors.
    double longestEdge = 0; ///< An edge takes this long, or a whole swing if that is shorter.
};

/// Tries a finished surrogate against the real block, on inputs of a pace that training did not show it.
class Prober {
public:
    enum class Verdict {
        Accurate,
        Caught, ///< Wrong, but its states or its twin tell.
        Silent, ///< Wrong, or the real block could not do it.
    };
    struct Result {
        Verdict verdict = Verdict::Accurate;
        double error = 0; ///< The largest, as a share of the range.
        Record record;
    };

    /// An input without a width in `ranges` stays as it is in `model`. All arguments outlive the prober.
    Prober(const GuardedNetwork& guarded, const Record& model, const std::vector<Interval>& ranges,
           const std::function<void(Record&)>& oracle, double target);

    /// One input makes every swing, and each other one some. With `eachLeads`, a few inputs take turns at that, a run
    /// each, and the worst result counts.
    Result probe(const Swings& swings, bool eachLeads = false) const;

private:
    Record drawn(const Swings& swings, std::size_t lead) const;
    Result judge(Record record) const;
    bool isCaught(const Record& record) const;

    const GuardedNetwork& m_guarded;
    const Record& m_model;
    const std::vector<Interval>& m_ranges;
    const std::function<void(Record&)>& m_oracle;
    double m_target;
};

} // namespace understudy
