#pragma once

#include <complex>
#include <string>
#include <vector>

namespace understudy {

/// One unknown z of a diagram that is cut open at everything that has a past. Each has one equation, with a function F
/// of all of them.
struct Quantity {
    enum class Kind {
        State,   ///< z′ = F
        Delay,   ///< z = F as it was `seconds` ago
        Memory,  ///< z at the next tick = F at this one
        Sampler, ///< z = F at the last tick
        Input,
        Output, ///< z = F
    };

    Kind kind = Kind::State;
    std::string name;
    std::string block;
    double seconds = 0; ///< The delay, or the time between ticks.

    bool isSampled() const { return kind == Kind::Memory || kind == Kind::Sampler; }
};

/// ∂F/∂z at one point, without its zeros.
struct Slopes {
    struct Entry {
        int row;
        int column;
        double value;
    };

    std::vector<Quantity> quantities;
    std::vector<Entry> entries;

    std::vector<int> ofKind(Quantity::Kind kind) const;
    /// Only these quantities, in this order.
    Slopes part(const std::vector<int>& kept) const;
    /// Marks the quantities that some input moves and that move some output.
    std::vector<bool> betweenPorts() const;
    /// The sets of quantities that feed back to each other; a quantity in no loop is a set by itself.
    std::vector<Slopes> feedbackGroups() const;
    /// Why no model with one period describes these, or nothing.
    std::string whyNotOneRate() const;
};

/// The exact model from one tick to the next, with the inputs held in between: states become memories, and samplers
/// go. There is one period and no delay. Throws Error.
Slopes fromTickToTick(const Slopes& slopes);

/// The rows of [A B; C D], in coordinates in which A has only zeros below its first subdiagonal.
std::vector<std::vector<double>> hessenbergForm(const Slopes& slopes, const std::vector<int>& states);

/// The eigenvalues of a matrix of so many rows. What is 0 but for rounding comes out as 0. Entries in one place add up.
std::vector<std::complex<double>> eigenvalues(int size, const std::vector<Slopes::Entry>& entries);

} // namespace understudy
