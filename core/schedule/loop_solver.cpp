#include "core/schedule/loop_solver.h"

#include "core/select/selector.h"

#include <algorithm>

namespace understudy {

LoopSolver::LoopSolver(const Loop& loop, double* slots, TapeHost* host, double rtol)
    : m_loop(loop), m_slots(slots), m_host(host), m_residual(loop.residual, slots, host),
      m_residualAndJacobian(loop.residualAndJacobian, slots, host),
      m_linear(makeLinearSolver(chooseLinearMethod(loop.pattern), loop.pattern)),
      m_point(loop.pattern.size + loop.inputs), m_solution(loop.pattern.size), m_anchor(loop.inputs),
      m_peaks(loop.pattern.size), m_values(loop.residualAndJacobian.outputs), m_trial(loop.pattern.size),
      m_trend(loop.pattern.size)
{
    const NonlinearMethod method = loop.atInstants ? NonlinearMethod::Newton : chooseNonlinearMethod(loop.pattern);
    m_solver = makeNonlinearSolver(method, chooseLinearMethod(loop.pattern), *this, rtol);
}

void LoopSolver::residual(const double* z, double* r)
{
    for (int k = 0; k < m_loop.pattern.size; ++k)
        m_point[k] = z[k];
    m_residual(0, m_point.data(), r);
}

void LoopSolver::residualAndJacobian(const double* z, double* values)
{
    for (int k = 0; k < m_loop.pattern.size; ++k)
        m_point[k] = z[k];
    m_residualAndJacobian(0, m_point.data(), values);
}

void LoopSolver::solve(const double* inputs, double* unknowns)
{
    const int size = m_loop.pattern.size;
    bool known = m_anchored;
    bool sound = true;
    for (int k = 0; k < m_loop.inputs; ++k) {
        known = known && inputs[k] == m_anchor[k];
        sound = sound && std::isfinite(inputs[k]);
        m_point[size + k] = inputs[k];
    }
    bool solved = known;
    if (!known && sound) {
        solved = m_loop.isLinear ? solveLinear() : m_anchored && !m_loop.atInstants ? follow(inputs) : search();
        if (solved) {
            std::copy_n(inputs, m_loop.inputs, m_anchor.begin());
            m_anchored = true;
        }
    }
    m_failed = sound && !solved;
    for (int k = 0; k < size; ++k) {
        unknowns[k] = solved ? m_solution[k] : NAN;
        m_peaks[k] = std::max(m_peaks[k], std::abs(m_solution[k]));
    }
}

bool LoopSolver::solveLinear()
{
    const int size = m_loop.pattern.size;
    std::fill_n(m_point.begin(), size, 0);
    m_residualAndJacobian(0, m_point.data(), m_values.data());
    if (!m_linear->factor(m_values.data() + size) || !m_linear->solve(m_values.data()))
        return false;
    for (int k = 0; k < size; ++k)
        m_solution[k] = 0 - m_values[k];
    return true;
}

bool LoopSolver::search()
{
    for (int k = 0; k < m_loop.pattern.size; ++k) {
        if (const double guess = m_slots[m_loop.guessSlots[k]]; std::isfinite(guess))
            m_solution[k] = guess;
    }
    if (!m_solver->search(m_solution.data()))
        return false;
    if (!m_loop.stepwise.empty())
        residual(m_solution.data(), m_values.data());
    for (const int k : m_loop.stepwise)
        m_solution[k] += m_values[k];
    return true;
}

/// Moves the inputs from the anchor to their new values in steps short enough that the solution cannot change branch.
bool LoopSolver::follow(const double* inputs)
{
    if (m_solver->track(m_solution.data()))
        return true;
    constexpr double shortest = 1e-9;
    const int size = m_loop.pattern.size;
    double* const moving = m_point.data() + size;
    double left = 1;
    double stride = 0.5;
    std::ranges::fill(m_trend, 0);
    for (int attempt = 0; attempt < 2000; ++attempt) {
        stride = std::min(stride, left);
        const double share = stride / left;
        for (int k = 0; k < m_loop.inputs; ++k)
            moving[k] = share == 1 ? inputs[k] : m_anchor[k] + share * (inputs[k] - m_anchor[k]);
        for (int k = 0; k < size; ++k)
            m_trial[k] = m_solution[k] + stride * m_trend[k];
        if (m_solver->track(m_trial.data())) {
            for (int k = 0; k < size; ++k)
                m_trend[k] = (m_trial[k] - m_solution[k]) / stride;
            m_solution = m_trial;
        } else if (stride >= shortest) {
            stride /= 4;
            continue;
        } else if (stepOverSingularity()) {
            std::ranges::fill(m_trend, 0);
        } else {
            return false;
        }
        if (share == 1)
            return true;
        std::copy_n(moving, m_loop.inputs, m_anchor.begin());
        left -= stride;
        stride *= 2;
    }
    return false;
}

/// Where the Jacobian is singular the branch either goes on close by, as for y³ = u at 0, or ends.
bool LoopSolver::stepOverSingularity()
{
    std::vector<double> found = m_solution;
    if (!m_solver->search(found.data()))
        return false;
    for (std::size_t k = 0; k < found.size(); ++k) {
        if (m_peaks[k] > 0 && std::abs(found[k] - m_solution[k]) > 0.05 * m_peaks[k]) {
            // The solver must learn again which branch it is on.
            std::ranges::copy(m_anchor, m_point.begin() + m_loop.pattern.size);
            m_solver->search(m_solution.data());
            return false;
        }
    }
    m_solution = found;
    return true;
}

void LoopSolver::sensitivity(const Tape& byInputs, const double* point, double* derivatives)
{
    const int size = m_loop.pattern.size;
    if (!m_byInputs)
        m_byInputs.emplace(byInputs, m_slots, m_host);
    std::vector<double> columns(byInputs.outputs);
    (*m_byInputs)(0, point, columns.data());
    m_residualAndJacobian(0, point, m_values.data());
    const bool regular = m_linear->factor(m_values.data() + size);
    for (int input = 0; input < m_loop.inputs; ++input) {
        double* const column = columns.data() + static_cast<std::ptrdiff_t>(input) * size;
        const bool solved = regular && m_linear->solve(column);
        for (int k = 0; k < size; ++k)
            derivatives[k * m_loop.inputs + input] = solved ? -column[k] : NAN;
    }
}

} // namespace understudy
