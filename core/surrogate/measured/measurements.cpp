#include "core/surrogate/measured/measurements.h"

#include "core/surrogate/step/free_run.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace understudy {
namespace {

constexpr std::size_t scarceRows = 3000;
constexpr std::size_t affordableValues = 8000;
/// Each stretch adds its first state to the unknowns.
constexpr std::size_t mostStretches = 32;
constexpr std::size_t windowsInBudget = 10;

/// Some rows of one table.
struct Selection {
    std::size_t table = 0;
    std::vector<std::size_t> rows;
};

double medianOf(std::vector<double> values)
{
    if (values.empty())
        return 0;
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return *middle;
}

bool isTested(const std::vector<RowSpan>& tested, std::size_t row)
{
    return std::ranges::any_of(tested, [row](const RowSpan& span) { return span.holds(row); });
}

std::vector<Scale> scalesOf(const std::vector<Measurement>& measurements, Table Measurement::*side)
{
    std::vector<Interval> ranges((measurements[0].*side).columns.size());
    for (std::size_t t = 0; t < measurements.size(); ++t) {
        const auto tested = testRows(t, measurements[t].rows());
        for (std::size_t row = 0; row < measurements[t].rows(); ++row) {
            for (std::size_t c = 0; c < ranges.size() && !isTested(tested, row); ++c)
                ranges[c].include((measurements[t].*side).columns[c].values[row]);
        }
    }
    std::vector<Scale> scales;
    for (const Interval& range : ranges)
        scales.push_back({std::midpoint(range.low, range.high), range.width() > 0 ? range.width() / 2 : 1});
    return scales;
}

/// The rows over which a column changes by about its own spread, beyond what noise does from one row to the next.
std::size_t rowsToChange(std::span<const double> values)
{
    const auto count = static_cast<double>(values.size());
    const double mean = std::reduce(values.begin(), values.end()) / count;
    double variance = 0;
    for (const double value : values)
        variance += (value - mean) * (value - mean) / count;
    const auto change = [&](std::size_t lag) {
        double sum = 0;
        for (std::size_t row = lag; row < values.size(); ++row)
            sum += (values[row] - values[row - lag]) * (values[row] - values[row - lag]);
        return sum / static_cast<double>(values.size() - lag);
    };
    const double noise = change(1);
    std::size_t lag = 1;
    while (4 * lag < values.size() && noise < variance && change(lag) - noise < (variance - noise / 2) / 2)
        lag += 1 + lag / 4;
    return lag;
}

double timeScaleOf(const std::vector<Measurement>& measurements)
{
    std::vector<double> scales;
    for (std::size_t t = 0; t < measurements.size(); ++t) {
        const Measurement& measurement = measurements[t];
        const auto tested = testRows(t, measurement.rows());
        const double gap =
            (measurement.time().back() - measurement.time().front()) / static_cast<double>(measurement.rows() - 1);
        for (const Column& column : measurement.outputs.columns) {
            std::vector<double> values;
            for (std::size_t row = 0; row < measurement.rows(); ++row) {
                if (!isTested(tested, row))
                    values.push_back(column.values[row]);
            }
            scales.push_back(gap * static_cast<double>(rowsToChange(values)));
        }
    }
    return medianOf(scales);
}

/// The standard deviation of white noise that would give a column's usual second difference.
double noiseOf(const std::vector<double>& values, RowSpan rows)
{
    constexpr double medianOverDeviation = 1.65;
    std::vector<double> bends;
    for (std::size_t row = rows.first + 2; row < rows.end; ++row)
        bends.push_back(std::abs(values[row] - 2 * values[row - 1] + values[row - 2]));
    return medianOf(std::move(bends)) / medianOverDeviation;
}

std::size_t rowsIn(const std::vector<Selection>& selections)
{
    std::size_t rows = 0;
    for (const Selection& selection : selections)
        rows += selection.rows.size();
    return rows;
}

/// Cuts what lies between the test rows into windows of at most `length` rows.
std::vector<Selection> windowsOf(const std::vector<Selection>& tables, const std::vector<Measurement>& measurements,
                                 std::size_t length)
{
    std::vector<Selection> windows;
    for (const auto& [table, rows] : tables) {
        const auto tested = testRows(table, measurements[table].rows());
        const auto inTest = [&](std::size_t row) { return isTested(tested, row); };
        for (auto from = rows.begin(); from != rows.end();) {
            const auto to = std::find_if(from, rows.end(), inTest);
            const auto count = (to - from - 1) / static_cast<std::ptrdiff_t>(length) + 1;
            for (std::ptrdiff_t k = 0; k < count && to - from >= count; ++k)
                windows.push_back({table, {from + (to - from) * k / count, from + (to - from) * (k + 1) / count}});
            from = std::find_if_not(to, rows.end(), inTest);
        }
    }
    return windows;
}

/// Takes windows that differ most from each other in the levels that they reach, so that rare ones are among them.
std::vector<Selection> variedWindows(std::vector<Selection> windows, const std::vector<Measurement>& measurements,
                                     const Frame& frame, std::size_t budget)
{
    std::vector<std::vector<double>> levels(windows.size());
    for (std::size_t w = 0; w < windows.size(); ++w) {
        const Measurement& measurement = measurements[windows[w].table];
        for (const auto& [table, scales] :
             {std::pair(&measurement.inputs, &frame.inputs), {&measurement.outputs, &frame.outputs}}) {
            for (std::size_t c = 0; c < scales->size(); ++c) {
                Interval range;
                for (const std::size_t row : windows[w].rows)
                    range.include((*scales)[c].toUnit(table->columns[c].values[row]));
                levels[w].insert(levels[w].end(), {range.low, range.high});
            }
        }
    }
    // The first is the one that is farthest from standing still in the middle.
    std::vector<double> latest(levels[0].size());
    std::vector<double> distances(windows.size(), INFINITY);
    std::vector<Selection> chosen;
    while (chosen.size() < std::min(mostStretches, windows.size()) && rowsIn(chosen) < budget) {
        for (std::size_t w = 0; w < windows.size(); ++w) {
            const double distance =
                std::transform_reduce(latest.begin(), latest.end(), levels[w].begin(), 0.0, std::plus(),
                                      [](double a, double b) { return (a - b) * (a - b); });
            distances[w] = std::min(distances[w], distance);
        }
        const auto farthest = std::ranges::max_element(distances) - distances.begin();
        distances[farthest] = -1;
        latest = levels[farthest];
        chosen.push_back(windows[farthest]);
    }
    return chosen;
}

Stretch stretchOf(const Selection& selection, const Measurement& measurement, const Frame& frame)
{
    const auto count = static_cast<int>(selection.rows.size());
    Stretch stretch{.inputs = {count, static_cast<int>(frame.inputs.size())},
                    .outputs = {count, static_cast<int>(frame.outputs.size())}};
    const auto tested = testRows(selection.table, measurement.rows());
    const auto usable = std::ranges::count_if(selection.rows, [&](std::size_t row) { return !isTested(tested, row); });
    std::ptrdiff_t used = 0;
    for (int k = 0; k < count; ++k) {
        const std::size_t row = selection.rows[k];
        const double gap = measurement.time()[row] - measurement.time()[selection.rows[std::max(k - 1, 0)]];
        stretch.gaps.push_back(static_cast<float>(gap / frame.timeScale));
        for (int j = 0; j < stretch.inputs.columns; ++j)
            stretch.inputs[k][j] =
                static_cast<float>(frame.inputs[j].toUnit(measurement.inputs.columns[j].values[row]));
        for (int o = 0; o < stretch.outputs.columns; ++o)
            stretch.outputs[k][o] =
                static_cast<float>(frame.outputs[o].toUnit(measurement.outputs.columns[o].values[row]));
        if (isTested(tested, row)) {
            stretch.parts.push_back(testPart);
            continue;
        }
        // Neighbouring rows share their errors, so a fold takes whole blocks: two, after a first that none takes.
        const std::ptrdiff_t block = used++ * (2 * foldCount + 1) / usable;
        stretch.parts.push_back(block == 0 ? alwaysFitted : static_cast<Part>((block - 1) % foldCount));
    }
    return stretch;
}

} // namespace

std::vector<RowSpan> testRows(std::size_t table, std::size_t rows)
{
    constexpr std::size_t blocks = 20;
    std::vector<RowSpan> spans;
    for (std::size_t block = 4 - table % 3; block < blocks; block += 5)
        spans.push_back({rows * block / blocks, rows * (block + 1) / blocks});
    return spans;
}

std::vector<std::size_t> thinnedRows(const Measurement& measurement, RowSpan rows, const Frame& frame,
                                     double longestGap)
{
    constexpr double fineness = 5e-4;
    constexpr double noiseBand = 6;
    struct Band {
        const std::vector<double>* values;
        double width;
        Interval slopes; ///< Of the lines from the last row kept that pass all rows since.
    };
    const Interval anySlope{-INFINITY, INFINITY};
    std::vector<Band> bands;
    for (std::size_t j = 0; j < frame.inputs.size(); ++j)
        bands.push_back({&measurement.inputs.columns[j].values, fineness * frame.inputs[j].half, anySlope});
    for (std::size_t o = 0; o < frame.outputs.size(); ++o) {
        const std::vector<double>& values = measurement.outputs.columns[o].values;
        bands.push_back({&values, 10 * fineness * frame.outputs[o].half + noiseBand * noiseOf(values, rows), anySlope});
    }
    const std::vector<double>& time = measurement.time();
    std::vector<std::size_t> kept{rows.first};
    for (std::size_t row = rows.first + 1; row < rows.end; ++row) {
        const auto gap = [&] { return time[row] - time[kept.back()]; };
        const auto slope = [&](const Band& band) {
            return ((*band.values)[row] - (*band.values)[kept.back()]) / gap();
        };
        const bool reached =
            time[row] > time[row - 1] && gap() <= longestGap &&
            std::ranges::all_of(bands, [&](const Band& band) { return band.slopes.holds(slope(band)); });
        if (!reached && kept.back() != row - 1)
            kept.push_back(row - 1);
        if (gap() == 0)
            kept.push_back(row);
        for (Band& band : bands) {
            if (!reached)
                band.slopes = anySlope;
            if (gap() > 0)
                band.slopes = {std::max(band.slopes.low, slope(band) - band.width / gap()),
                               std::min(band.slopes.high, slope(band) + band.width / gap())};
        }
    }
    if (kept.back() != rows.end - 1)
        kept.push_back(rows.end - 1);
    return kept;
}

FitData fitDataOf(const std::vector<Measurement>& measurements)
{
    FitData data{.frame = {scalesOf(measurements, &Measurement::inputs), scalesOf(measurements, &Measurement::outputs),
                           timeScaleOf(measurements)}};
    const std::size_t budget = std::max(scarceRows, affordableValues / data.frame.outputs.size());
    std::vector<Selection> selections;
    double duration = 0;
    for (std::size_t t = 0; t < measurements.size(); ++t) {
        selections.push_back({t, std::vector<std::size_t>(measurements[t].rows())});
        std::iota(selections[t].rows.begin(), selections[t].rows.end(), 0);
        duration += measurements[t].time().back() - measurements[t].time().front();
    }
    data.scarce = rowsIn(selections) <= scarceRows && selections.size() <= mostStretches;
    if (rowsIn(selections) > budget) {
        const double longestGap = std::min(data.frame.timeScale / 4, 2 * duration / static_cast<double>(budget));
        for (auto& [table, rows] : selections)
            rows = thinnedRows(measurements[table], {0, rows.size()}, data.frame, longestGap);
    }
    if (rowsIn(selections) > budget || selections.size() > mostStretches)
        selections = variedWindows(windowsOf(selections, measurements, budget / windowsInBudget), measurements,
                                   data.frame, budget);
    std::vector<double> gaps;
    for (const Selection& selection : selections) {
        const Stretch& stretch =
            data.stretches.emplace_back(stretchOf(selection, measurements[selection.table], data.frame));
        std::ranges::copy_if(stretch.gaps, std::back_inserter(gaps), [](float gap) { return gap > 0; });
    }
    data.usualGap = gaps.empty() ? 1 : static_cast<float>(medianOf(gaps));
    return data;
}

} // namespace understudy
