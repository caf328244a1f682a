#pragma once

#include "core/study/analysis/slopes.h"

#include <memory>

namespace understudy {

/// The transfer function from each input to each output.
class Transfer {
public:
    virtual ~Transfer() = default;
    /// By output, then by input. Not finite on a pole.
    virtual std::vector<std::complex<double>> at(std::complex<double> s) = 0;
};

/// `slopes` hold no samplers, and outlive it.
std::unique_ptr<Transfer> makeTransfer(const Slopes& slopes);

} // namespace understudy
