#include "ui/run/recording.h"

#include "core/schedule/model.h"
#include "core/schedule/simulate.h"

#include <utility>

namespace understudy {

void Recording::begin(const Model& model, const SimulationSettings& settings)
{
    m_tracks.clear();
    const std::size_t plots = std::max<std::size_t>(model.shown.size() + (model.outputs.empty() ? 0 : 1), 1);
    std::size_t firstValue = 0;
    const auto add = [&](const std::string& block, const std::string& type, std::vector<std::string> labels) {
        const std::size_t channels = labels.size();
        labels.resize(std::min(channels, mostChannels));
        // Of a Display, only the last row counts.
        const std::size_t numbers = type == "Display" ? 0 : mostNumbers / plots;
        if (channels > 0)
            m_tracks.push_back({{block, type, nullptr, channels}, firstValue, {labels, numbers / (labels.size() + 1)}});
        firstValue += channels;
    };
    add({}, "Outport", model.outputs);
    for (const ShownBlock& shown : model.shown)
        add(shown.block, shown.type, shown.labels);
    m_span = Range{settings.start, settings.stop};
    m_sincePublished = {};
}

void Recording::addRow(double time, std::span<const double> values)
{
    for (Track& track : m_tracks)
        track.rows.add(time, values.subspan(track.firstValue, track.rows.table().columns.size()));
    if (++m_rows % 4 == 0 && m_sincePublished.seconds() > m_interval)
        publish(false);
}

void Recording::forget()
{
    for (Track& track : m_tracks) {
        track.rows.table().time.clear();
        for (Column& column : track.rows.table().columns)
            column.values.clear();
    }
    publish(false);
}

void Recording::publish(bool isLast)
{
    if (!m_span)
        return;
    const Stopwatch stopwatch;
    Traces traces{.span = *m_span};
    for (Track& track : m_tracks) {
        Pane& pane = traces.panes.emplace_back(track.pane);
        Table& table = track.rows.table();
        pane.table = isLast ? std::make_shared<const Table>(std::move(table)) : std::make_shared<const Table>(table);
        pane.isThinned = track.rows.isThinned();
    }
    // Copying takes at most a tenth of the run.
    m_interval = std::max(0.1, 10 * stopwatch.seconds());
    m_sincePublished = {};
    const std::scoped_lock lock(m_mutex);
    m_newest = std::move(traces);
    m_hasEnded = isLast;
}

std::optional<Traces> Recording::take()
{
    const std::scoped_lock lock(m_mutex);
    return m_hasEnded ? m_newest : std::exchange(m_newest, std::nullopt);
}

} // namespace understudy
