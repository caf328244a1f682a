#pragma once

#include <span>

namespace understudy {

/// Holds a solver to one method, to time it, and sees what choosing costs.
class Referee {
public:
    virtual ~Referee() = default;
    /// Work that only serves the choice lies between these two calls.
    virtual void beginChoosing() = 0;
    virtual void endChoosing() = 0;
    /// The selector has been asked. Returns the method to use in place of its answer.
    virtual int asked(std::span<const double> features, unsigned allowed) = 0;
};

} // namespace understudy
