#pragma once

#include "core/select/problem_class.h"

#include <memory>
#include <string>
#include <vector>

namespace understudy {

struct Selector;

/// The first choice of a method for a system, or a change of it.
struct Decision {
    ProblemClass problemClass = ProblemClass::Ode;
    std::string system; ///< What is solved, in the user's words: "the states", "the loop through valve".
    double time = 0;
    int method = 0;
    /// Empty if the scores decided. Otherwise why they did not: "gauss_seidel did not converge".
    std::string reason;
    std::vector<double> features;
    std::vector<double> scores; ///< NaN for a method that was not allowed.
};

/// What a run reports. Past a generous number, changes are only counted.
struct DecisionLog {
    std::vector<Decision> decisions;
    long omitted = 0;
};

/// Chooses the method for one system, again and again. It never reads a clock.
class Chooser {
public:
    static constexpr unsigned anyMethod = ~0U;

    /// Uses the selector that is current now. `log` may be null, and otherwise outlives it.
    Chooser(ProblemClass problemClass, DecisionLog* log = nullptr, std::string system = {});

    /// The method with the highest score among those whose bit is set in `allowed`. It allocates only to log a change.
    int choose(std::span<const double> features, double time, unsigned allowed = anyMethod);
    /// Logs that the caller has changed to `method` by itself, as after a failure.
    void overrule(int method, double time, std::string_view reason);

private:
    /// The new entry of the log, if there is one.
    Decision* changeTo(int method, double time);

    ProblemClass m_class;
    std::shared_ptr<const Selector> m_selector;
    DecisionLog* m_log;
    std::string m_system;
    int m_method = -1;
};

} // namespace understudy
