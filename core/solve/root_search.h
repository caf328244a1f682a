#pragma once

#include "core/solve/linearisation.h"

namespace understudy {

/// The slow and thorough way to a root, behind NonlinearSolver::search().
class RootSearch {
public:
    explicit RootSearch(Linearisation& at);

    bool find(double* z);

private:
    using Vector = std::vector<double>;

    bool substitute();
    bool descendFromAnyStart(const double* z);
    bool descendFromAround(const double* z, bool relative);
    bool descend();
    bool newtonStep(bool& exact);
    bool takeDampedStep();
    bool stepIsNegligible() const;
    bool stoppedByRounding();
    bool isIsolated();

    /// The next Newton correction at a point along the step, measured in steps.
    struct Probe {
        double length;
        double along;
    };
    Probe probe(double damping);

    Linearisation& m_at;
    const int m_size;
    std::vector<int> m_diagonal;
    Vector m_z, m_step, m_trial, m_correction, m_root, m_matrix;
};

} // namespace understudy
