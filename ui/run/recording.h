#pragma once

#include "core/base/bounded_table.h"
#include "core/base/stopwatch.h"
#include "core/schedule/watcher.h"
#include "ui/run/traces.h"

#include <mutex>

namespace understudy {

/// Keeps a run's rows on the run's thread, and now and then leaves a copy for the window's.
class Recording final : public Watcher {
public:
    /// Shared evenly by the run's plots, times included.
    static constexpr std::size_t mostNumbers = 8'000'000;
    static constexpr std::size_t mostChannels = 64; ///< Of one plot.

    void begin(const Model& model, const SimulationSettings& settings) override;
    void addRow(double time, std::span<const double> values) override;
    void pause() override { publish(false); }
    /// The run is about to start again, with another model.
    void forget();
    /// The run has ended, in whatever way.
    void finish() { publish(true); }

    /// For any thread: the newest rows, unless they have been taken. Those of a run that has ended can be taken again.
    std::optional<Traces> take();

private:
    struct Track {
        Pane pane;
        std::size_t firstValue;
        BoundedTable rows;
    };

    void publish(bool isLast);

    std::vector<Track> m_tracks;
    std::optional<Range> m_span;
    Stopwatch m_sincePublished;
    double m_interval = 0.1;
    std::size_t m_rows = 0;

    std::mutex m_mutex;
    std::optional<Traces> m_newest;
    bool m_hasEnded = false;
};

} // namespace understudy
