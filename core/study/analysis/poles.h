#pragma once

#include "core/base/progress.h"
#include "core/study/analysis/slopes.h"

namespace understudy {

struct Pole {
    std::complex<double> s; ///< In 1/s. A sampled loop's pole z is given as log(z) / period.

    double hertz() const;
    /// The ratio: 1 for a plain decay, 0 for a lasting swing, negative for growth. NaN at the origin.
    double damping() const { return 0 - s.real() / std::abs(s); }
};

enum class Stability { Stable, Marginal, Unknown, Unstable };

struct Poles {
    std::vector<Pole> all; ///< From the right of the plane to the left.
    Stability stability = Stability::Stable;
    std::string verdict; ///< A sentence on the stability, which names the blocks behind it.
    std::vector<std::string> notes;
};

/// `stable`, `marginal`, `unknown` or `unstable`.
std::string nameOf(Stability stability);

Poles polesOf(const Slopes& slopes, const Progress& progress);

} // namespace understudy
