#pragma once

#include <limits>
#include <optional>
#include <vector>

namespace understudy {

inline constexpr double unlimited = std::numeric_limits<double>::infinity();

/// How quickly and how slowly an input moves, measured in *strides* of about a tenth of its range. Times in seconds.
struct Pace {
    double shortestStride = 0;       ///< From one stride to the next in the same direction; 0 for a jump.
    double shortestTurn = 0;         ///< From one change of direction to the next.
    double longestDwell = unlimited; ///< Away from the levels at which it may rest.
    bool operator==(const Pace&) const = default;
};

/// The pace that one input must keep.
struct PaceLimit {
    enum class Breach { Edge, Turn, Dwell };
    /// A change of so many strides at one instant is a jump.
    static constexpr double jumpStrides = 1.5;

    double stride = 1;
    std::vector<double> levels; ///< Where it may rest for any time. An analog input has none.
    bool wanders = true;        ///< Whether a stride ends a dwell, or only reaching a level does.
    Pace pace;

    double nearness() const { return stride / 20; }
    bool limits() const { return pace != Pace{}; }
    bool operator==(const PaceLimit&) const = default;
};

/// Follows an input along straight lines. blocks/surrogate/in_loop.cpp holds the same rules as events.
class PaceMeter {
public:
    struct Fault {
        PaceLimit::Breach breach;
        double time = 0;
    };

    /// `limit` outlives the meter.
    PaceMeter(const PaceLimit& limit, double time, double value);

    /// At the time of the last call, it is a jump.
    void moveTo(double time, double value);

    /// The extremes so far.
    const Pace& measured() const { return m_measured; }
    /// The first breach of the limit.
    const std::optional<Fault>& fault() const { return m_fault; }

private:
    std::optional<double> levelNear(double value) const;
    void noteStride(double time, int direction);
    void noteDwell(double time);
    void noteShortest(double Pace::*field, double duration, Fault fault);

    const PaceLimit* m_limit;
    Pace m_measured{unlimited, unlimited, 0};
    std::optional<Fault> m_fault;
    double m_time;
    double m_value;
    double m_origin; ///< Of the next stride.
    int m_direction = 0;
    double m_lastStride = -unlimited;
    double m_lastTurn = -unlimited;
    double m_dwellStart;
};

} // namespace understudy
