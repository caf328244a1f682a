#pragma once

#include "core/select/network.h"
#include "core/study/selector/timings.h"

namespace understudy {

/// The time of the fastest method.
double optimumSeconds(const Contest& contest);

/// The times that some problems take in all.
struct Totals {
    int problems = 0;
    double optimum = 0;        ///< With the fastest method for each.
    std::vector<double> alone; ///< With each method for all.
    double selector = 0;       ///< With the network's choices, and what it costs to make them.

    double overheadOf(double seconds) const { return seconds / optimum - 1; }
    double overhead() const { return overheadOf(selector); }
    int bestSingleMethod() const;
};

struct Verdict {
    Contest contest;
    int choice = 0;
};

/// How a network does on the held-out problems of its class.
struct Evaluation {
    ProblemClass problemClass = ProblemClass::Ode;
    Sampling sampling;
    Totals all;
    Totals small;
    Totals large;
    int largestSmallSize = 0; ///< The median size.
    int specimens = 0;
    std::string largestSpecimen;
    double largestShare = 0; ///< Its part of the optimum's time.
    std::vector<Verdict> verdicts;
};

Evaluation evaluate(const MethodNetwork& network, const ClassTimings& timings);

/// The paper's table, as text: a row of headings, and then one each for all, small and large problems.
std::vector<std::vector<std::string>> tableOf(const Evaluation& evaluation);
/// A sentence on how many specimens took part, and how real the contest was.
std::string contestInWords(const Evaluation& evaluation);

} // namespace understudy
