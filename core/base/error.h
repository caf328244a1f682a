#pragma once

#include <optional>
#include <stdexcept>
#include <string>

namespace understudy {

/// Where a fault lies. Any part may be unknown.
struct Place {
    std::string file;
    std::string block; ///< A nested block is `outer/inner`.
    std::optional<double> time;
};

/// Bad input or a failed run. what() reads `tank.diagram: plant/outflow at t = 3.2: square root of -0.01`.
class Error : public std::runtime_error {
public:
    enum class Kind {
        Failed,
        Cancelled,
        OutsideEnvelope, ///< A surrogate met something that it was not shown to handle.
    };

    explicit Error(const std::string& cause) : Error(Place{}, cause) {}
    Error(Place place, std::string cause, Kind kind = Kind::Failed);

    const Place& place() const { return m_place; }
    const std::string& cause() const { return m_cause; }
    Kind kind() const { return m_kind; }

    /// This error, with the unknown parts of its place taken from `outer`.
    Error within(const Place& outer) const;

private:
    Place m_place;
    std::string m_cause;
    Kind m_kind;
};

} // namespace understudy
