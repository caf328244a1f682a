#pragma once

#include "core/solve/linear_solver.h"
#include "core/study/analysis/slopes.h"

namespace understudy {

/// Evaluates the transfer function from each input to each output, by one sparse factorisation for each s.
class Transfer {
public:
    /// `slopes` hold no samplers, and outlive it.
    explicit Transfer(const Slopes& slopes);

    /// By output, then by input. NaN on a pole.
    std::vector<std::complex<double>> at(std::complex<double> s);

private:
    const Slopes& m_slopes;
    std::vector<int> m_inputs;
    std::vector<int> m_outputs;
    // The complex system as a real one, in which quantity i is the unknowns 2i and 2i + 1.
    SparsePattern m_pattern;
    std::vector<double> m_constantPart;
    std::vector<int> m_diagonal;
    std::unique_ptr<LinearSolver> m_solver;
};

} // namespace understudy
