#pragma once

#include "core/surrogate/fit/candidates.h"

#include <optional>

namespace understudy {

/// The weighted sum of many inputs that one output settles to, such as the number that bits stand for.
/// A model of that sum needs far fewer weights, and so far fewer runs, than one of the inputs.
class Projection {
public:
    /// None unless there are three or more inputs, and one output whose settled values are nearly linear in them.
    static std::optional<Projection> of(const Lesson& lesson);

    /// The sum as the only input. With a positive `reach` the block's own follow it, scaled down by that factor, so
    /// that a fit leans on them only as far as that pays.
    Frame frame(double reach) const;
    /// The record for such a frame.
    Record applied(Record record, double reach) const;
    /// The same function as a network of such a frame, but of the block's own inputs.
    Network unfolded(const Network& network) const;

private:
    Projection(Frame frame, std::vector<double> weights) : m_frame(std::move(frame)), m_weights(std::move(weights)) {}
    Waveform sumOf(const Record& record) const;

    Frame m_frame;
    std::vector<double> m_weights; ///< On [inputs, 1], in the frame's units.
};

/// Adds weight × the argument `from` of one network to the argument `to` of another.
struct ArgumentMove {
    int from = 0;
    int to = 0;
    double weight = 1;
};

/// Gives `to`, which has at least as many states and units, the equations of `from` with its arguments moved.
Network rearranged(const Network& from, Network to, const std::vector<ArgumentMove>& moves);

} // namespace understudy
