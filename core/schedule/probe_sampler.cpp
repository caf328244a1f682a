#include "core/schedule/probe_sampler.h"

#include <algorithm>

namespace understudy {

ProbeSampler::ProbeSampler(const Probe& probe, Evaluator& evaluator, DenseSolution& solution)
    : m_probe(probe), m_solution(solution), m_routine(evaluator.routine(probe.tape)), m_width(probe.tape.outputs),
      m_rows(5 * static_cast<std::size_t>(m_width) + 1)
{
}

void ProbeSampler::sample(double from, double to)
{
    for (int node = 1; node < 4; ++node)
        evaluate(from + Quartic::nodes[node] * (to - from), row(node));
    evaluate(to, row(4));
}

void ProbeSampler::moveOn()
{
    for (int i = 0; i < m_width; ++i)
        row(0)[i] = row(4)[i];
}

double ProbeSampler::findFeature() const
{
    constexpr double widestAngle = 2;
    double share = 1;
    const int firstPivot = m_probe.signals + m_probe.phases;
    for (int i = m_probe.signals; i < firstPivot; ++i) {
        const auto [low, high] = std::ranges::minmax(column(i));
        if (high - low > widestAngle && high - low < 1e15)
            share = std::min(share, std::max(0.9 * widestAngle / (high - low), 1e-3));
    }
    for (int i = firstPivot; i < m_width; ++i) {
        const Quartic::Samples v = column(i);
        for (int k = 0; k < 4; ++k) {
            if (const double part = pivotShare(v[k], v[k + 1]); part < 1)
                share = std::min(share, std::lerp(Quartic::nodes[k], Quartic::nodes[k + 1], part));
        }
        for (int k = 1; k < 4; ++k) {
            if (v[k] == 0 && v[0] != 0 && v[4] != 0)
                share = std::min(share, Quartic::nodes[k]);
        }
    }
    return share;
}

double pivotShare(double first, double last)
{
    const double share = first / (first - last);
    return share > 1e-9 && share < 1 - 1e-9 ? share : 1;
}

} // namespace understudy
