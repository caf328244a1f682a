#pragma once

#include "blocks/worker/channel.h"

#include <cstdint>

namespace understudy {

inline constexpr std::string_view circuitService = "ngspice";

/// What the application asks of a circuit's worker, and what follows it in the message. Times count from the start.
enum class CircuitRequest : std::uint8_t {
    Load,    ///< The cards; the inputs and the outputs, each as a count and names; supply, truncation, edge, rtol.
    Start,   ///< The run's length, and a list of the inputs' values.
    Advance, ///< The time to reach, and for each input a list of Waveform::Segment that covers the stretch.
};

/// A request is answered by any number of Points, then Done or Failed.
enum class CircuitReply : std::uint8_t {
    Points, ///< A list (for each point its time, 1 at an input's corner, the outputs), and the number of unknowns.
    Done,   ///< The same, for the last points.
    Failed, ///< The time reached, negative if there is none, and the reason.
};

/// The worker's side: loads one circuit, and runs it as often as asked.
void serveCircuit(const Channel& channel);

} // namespace understudy
