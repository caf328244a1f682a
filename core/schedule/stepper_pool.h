#pragma once

#include "core/schedule/stepper.h"

#include <list>
#include <mutex>

namespace understudy {

/// Keeps the steppers of finished runs, since loading one can take far longer than a run.
class StepperPool {
public:
    struct Entry {
        const SelfSteppingBlock* block = nullptr;
        std::vector<double> parameters;
        double rtol = 0;
        Progress progress; ///< That of the run which holds it.
        std::unique_ptr<Stepper> stepper;
    };

    /// A stepper that nobody else is using.
    std::unique_ptr<Entry> take(const SelfSteppingBlock& block, const std::vector<double>& parameters, double rtol,
                                const Progress& progress);
    /// Only for one whose run has succeeded.
    void giveBack(std::unique_ptr<Entry> entry);

private:
    std::mutex m_mutex;
    std::list<std::unique_ptr<Entry>> m_idle;
};

} // namespace understudy
