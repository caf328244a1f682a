#pragma once

#include "core/surrogate/measured/member.h"
#include "core/surrogate/step/guarded_network.h"

namespace understudy {

/// A design, and its free-run errors on the rows that cross-validation hid, as shares of the range.
struct TriedDesign {
    Design design;
    double nrmse = INFINITY;
    double maxError = INFINITY;
    bool chosen = false;
};

/// Small models whose mean is the prediction, with their design chosen by blocked cross-validation.
class Ensemble {
public:
    /// Sees none of the test rows. `data` and `progress` outlive it. Throws Error if every model runs away.
    Ensemble(const FitData& data, std::uint64_t seed, int jobs, const Progress& progress);

    /// Lets the members and the twin learn from all rows.
    void learnTestRows();

    /// All members side by side, and a twin of others, from other random numbers and, at first, fewer rows. They start
    /// settled, or as the first stretch does if they never settle. Names and envelope are left empty.
    GuardedNetwork networks() const;
    const std::vector<TriedDesign>& tried() const { return m_tried; }
    std::string description() const;

private:
    void search();
    double errorOf(const Design& design);
    void fitMembers();

    const FitData& m_data;
    Random m_random;
    int m_jobs;
    const Progress& m_progress;
    std::vector<TriedDesign> m_tried;
    std::vector<std::vector<Member>> m_validated; ///< For each of m_tried, the best member of each fold, then others.
    std::size_t m_best = 0;
    std::vector<Member> m_members;
};

/// `2 states, 8 units, caution 30`.
std::string describe(const Design& design, std::size_t outputs);

} // namespace understudy
