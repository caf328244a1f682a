#include "core/study/figures.h"

#include "core/base/stopwatch.h"
namespace understudy {

std::vector<double> evenTimes(const Record& record, std::int64_t count)
{
    std::vector<double> times;
    for (std::int64_t k = 0; k + 1 < count; ++k)
        times.push_back(record.start +
                        (record.stop - record.start) * static_cast<double>(k) / static_cast<double>(count - 1));
    times.push_back(record.stop);
    return times;
}

Table sampledTable(std::span<const Waveform> signals, const std::vector<std::string>& names, std::vector<double> times)
{
    Table table{std::move(times)};
    for (std::size_t j = 0; j < signals.size(); ++j) {
        Column& column = table.columns.emplace_back(Column{names[j], std::vector<double>(table.time.size())});
        signals[j].sample(table.time, column.values);
    }
    return table;
}

Table reservoirResponses(const Network& network, const Record& record)
{
    constexpr int points = 1001;
    // A large reservoir's units say all; a small network's states are worth seeing beside them.
    const int states = network.states() == network.units() ? 0 : network.states();
    Table table;
    for (int i = 0; i < states + network.units(); ++i)
        table.columns.push_back(
            {i < states ? "state " + std::to_string(i + 1) : "unit " + std::to_string(i - states + 1)});
    const auto integrator = Integrator::create(network, network.tolerance);
    if (!integrator->start(record.start, record.firstInputs()))
        return table;
    InputCursor cursor(network.frame.inputs, record.inputs, record.start);
    std::vector<float> x(integrator->state().size());
    std::vector<float> u(network.inputs());
    for (const double time : evenTimes(record, points)) {
        if (!integrator->reach(time, cursor, record.stop, x.data()))
            break;
        cursor.values(time, u.data());
        const float* units = integrator->units(x.data(), u.data());
        table.time.push_back(time);
        for (int i = 0; i < states + network.units(); ++i)
            table.columns[i].values.push_back(i < states ? x[i] : units[i - states]);
    }
    return table;
}

Table reservoirResponses(const Surrogate& surrogate, const Record& record)
{
    if (!surrogate.replay)
        return reservoirResponses(surrogate.network, record);
    const Replay& replay = *surrogate.replay;
    const std::vector<double> moved = replay.landmarksAt(surrogate.variation.pointIn(record));
    Table table;
    for (std::size_t i = 0; i + 1 < replay.knots.size(); ++i) {
        for (const double node : Replay::nodes)
            table.time.push_back(
                warpTime(std::lerp(replay.knots[i], replay.knots[i + 1], node), replay.landmarks, moved));
    }
    for (std::size_t k = 0; k < replay.featureCount(); ++k) {
        const std::span feature = replay.feature(k);
        const double largest = std::abs(std::ranges::max(feature, {}, [](double value) { return std::abs(value); }));
        Column& column =
            table.columns.emplace_back(Column{"feature " + std::to_string(k + 1), std::vector<double>(feature.size())});
        addScaled(column.values, 1 / largest, feature);
    }
    return table;
}

double leastSeconds(const std::function<double()>& run)
{
    constexpr int batches = 3;
    constexpr double batchSeconds = 0.02;
    constexpr double enoughSeconds = 0.5;
    const Stopwatch whole;
    double least = INFINITY;
    for (int batch = 0; batch < batches && whole.seconds() < enoughSeconds; ++batch) {
        double total = 0;
        int calls = 0;
        for (const Stopwatch clock; calls == 0 || clock.seconds() < batchSeconds; ++calls)
            total += run();
        least = std::min(least, total / calls);
    }
    return least;
}

} // namespace understudy
