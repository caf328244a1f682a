#pragma once

#include "core/study/selector/specimens/draft.h"

#include <map>

namespace understudy::specimens {

/// Wires hydraulic blocks into a draft. A node is named by its pressure.
class Circuit {
public:
    explicit Circuit(Draft& draft);

    /// A Tank, Volume, Accumulator or Junction.
    Signal node(const std::string& type, Fields params = {});
    Signal volume(double size, double pressure = 0) { return node("Volume", {{"volume", size}, {"p0", pressure}}); }
    /// A reservoir at the atmosphere's pressure.
    const Signal& tank() const { return m_tank; }

    /// Counts a flow that leaves one node and enters another. Any other signal serves as a pressure that stays as it
    /// is.
    void carry(const Signal& flow, const Signal& from, const Signal& to);
    /// Adds a block with the ports pa, pb and q between two nodes.
    Signal join(const Signal& from, const Signal& to, const std::string& type, Fields params = {});
    /// An orifice that passes that flow at that drop.
    Signal throttle(const Signal& from, const Signal& to, double flow, double drop);
    /// The same, while the `opening` is 1.
    void tap(const Signal& from, const Signal& to, double flow, double drop, const Signal& opening);
    /// A pump that delivers `flow` times `speed` into a node, and a relief valve from there.
    void supply(const Signal& to, double flow, double setting, const Signal& speed);

    /// A directional valve between `line` and the tank, and a cylinder behind it. Gives the valve and the position.
    /// Fully open, they take about `flow`.
    std::pair<Signal, Signal> cylinderAxis(const Signal& line, double flow, double overlap);
    /// The same with a motor, and gives its speed.
    std::pair<Signal, Signal> motorAxis(const Signal& line, double flow, double overlap);

private:
    Signal valve(const Signal& line, const Signal& a, const Signal& b, double flow, double overlap);

    Draft& m_draft;
    Signal m_tank;
    std::map<std::string, std::string> m_signs; ///< Of the flows of each node so far.
};

} // namespace understudy::specimens
