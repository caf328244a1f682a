#include "core/surrogate/measured/table_run.h"

#include "core/surrogate/fit/least_squares.h"
#include "core/surrogate/measured/mean_network.h"
#include "core/surrogate/measured/member.h"

#include <optional>
#include <utility>

namespace understudy {
namespace {

constexpr std::size_t mostSettlingRows = 200;

/// The same network, which starts at the record's end in the state that it has reached. Empty if it runs away.
std::optional<Network> networkAfter(Network network, const Record& record, const Progress& progress)
{
    const auto integrator = Integrator::create(network, network.tolerance);
    if (!integrator->start(record.start, record.firstInputs()))
        return std::nullopt;
    InputCursor cursor(network.frame.inputs, record.inputs, record.start);
    while (integrator->time() < record.stop) {
        progress.throwIfCancelled();
        if (!integrator->step(cursor, record.stop) ||
            !std::ranges::all_of(integrator->state(), [](float x) { return saneStates.holds(x); }))
            return std::nullopt;
    }
    std::copy_n(integrator->state().begin(), network.states(), network.initial.begin());
    network.frame.rest = 0;
    return network;
}

/// Measured minus predicted at `rows`, in the frame's units. Empty if the network runs away.
std::vector<float> errorsAt(const Network& network, const Record& record, const Measurement& measurement,
                            const std::vector<std::size_t>& rows)
{
    FreeRun run(network);
    const std::vector bounds(network.states(), saneStates);
    run.setBounds(bounds);
    std::vector<double> first(network.outputs());
    std::vector<Waveform> outputs(first.size());
    if (run.start(record.start, record.firstInputs(), first) != FreeRun::Outcome::Done ||
        run.advance(record.inputs, record.stop, outputs) != FreeRun::Outcome::Done)
        return {};
    std::vector<double> times;
    for (const std::size_t row : rows)
        times.push_back(measurement.time()[row]);
    std::vector<float> errors;
    for (std::size_t o = 0; o < outputs.size(); ++o) {
        const std::vector<double> values = valuesAtRows(outputs[o], times);
        for (std::size_t k = 0; k < rows.size(); ++k)
            errors.push_back(static_cast<float>((measurement.outputs.columns[o].values[rows[k]] - values[k]) /
                                                network.frame.outputs[o].half));
    }
    return errors;
}

/// Levenberg–Marquardt on the first state, which moves only as far as the errors give reason to.
void fitFirstState(Network& network, const std::function<std::vector<float>(const Network&)>& errorsOf,
                   const Progress& progress)
{
    constexpr float nudge = 0.01F;
    // Neighbouring rows share their errors, so together they count as only this many.
    constexpr double independentRows = 10;
    const std::vector<float> usual = network.initial;
    const auto costOf = [&](const Network& tried, const std::vector<float>& errors) {
        double distance = 0;
        for (std::size_t i = 0; i < usual.size(); ++i)
            distance += std::pow(tried.initial[i] - usual[i], 2);
        return independentRows * std::log(meanSquareOf(errors) + 1e-10) + distance;
    };
    std::vector<float> errors = errorsOf(network);
    double damping = 1e-3;
    for (int pass = 0; pass < 15 && !errors.empty(); ++pass) {
        std::vector<std::vector<float>> nudged;
        for (float& x : network.initial) {
            progress.throwIfCancelled();
            const float kept = std::exchange(x, x + nudge);
            nudged.push_back(errorsOf(network));
            x = kept;
        }
        LeastSquares slopes(network.states());
        for (std::size_t k = 0; k < errors.size(); ++k) {
            float* row = slopes.addRow();
            for (std::size_t i = 0; i < nudged.size(); ++i)
                row[i] = nudged[i].empty() ? 0 : (errors[k] - nudged[i][k]) / nudge;
        }
        const double ridge = meanSquareOf(errors) / independentRows + 1e-10;
        std::vector<double> back;
        for (std::size_t i = 0; i < usual.size(); ++i)
            back.push_back(ridge * (usual[i] - network.initial[i]));
        double gain = 0;
        for (int tries = 0; tries < 8 && !(gain > 0) && slopes.factor(ridge + damping); ++tries) {
            Network next = network;
            std::ranges::transform(slopes.solve(errors, back), network.initial, next.initial.begin(),
                                   [](double step, float x) { return static_cast<float>(x + step); });
            std::vector<float> nextErrors = errorsOf(next);
            gain = costOf(network, errors) - costOf(next, nextErrors);
            damping *= gain > 0 ? 0.1 : 10;
            if (gain > 0) {
                network = std::move(next);
                errors = std::move(nextErrors);
            }
        }
        if (!(gain > 0.02))
            return;
    }
}

} // namespace

Record recordOf(const Measurement& measurement, RowSpan rows)
{
    const auto part = [&](const std::vector<double>& values) {
        return std::span(values).subspan(rows.first, rows.end - rows.first);
    };
    Record record{.start = measurement.time()[rows.first], .stop = measurement.time()[rows.end - 1]};
    for (const Column& column : measurement.inputs.columns)
        record.inputs.push_back(Waveform::throughPoints(part(measurement.time()), part(column.values)));
    return record;
}

std::vector<double> valuesAtRows(const Waveform& signal, std::span<const double> times)
{
    std::vector<double> values(times.size());
    signal.sample(times, values);
    for (std::size_t k = 0; k + 1 < times.size(); ++k) {
        if (times[k] == times[k + 1])
            values[k] = signal.before(times[k]);
    }
    return values;
}

TableStart startFromRows(const Network& network, const Measurement& measurement, std::size_t count,
                         const Progress& progress)
{
    // A leaky reservoir has too many states to find, and forgets them by itself.
    if (count == 0 || network.stepping == Network::Stepping::Leaky)
        return {network};
    const std::vector<double>& time = measurement.time();
    const double span = time[count - 1] - time[0];
    const double longestGap = count <= mostSettlingRows ? 0 : std::min(network.frame.timeScale / 4, span / 100);
    std::vector<std::size_t> rows = thinnedRows(measurement, {0, count}, network.frame, longestGap);
    if (rows.size() > mostSettlingRows)
        rows.erase(rows.begin(), rows.end() - mostSettlingRows);
    // The run that follows must span some time.
    const std::size_t last = time[count - 1] < time.back() ? count - 1 : count - 2;
    const Record before = recordOf(measurement, {0, rows.front() + 1});
    const Record during = recordOf(measurement, {rows.front(), last + 1});
    // Two more rows of the inputs, so that even a single row or a jump spans some time.
    const Record fitted = recordOf(measurement, {rows.front(), std::min(count + 2, measurement.rows())});

    // The rows can tell the few states of one member, but not those of all at once.
    std::vector<Network> members = membersOf(network);
    for (Network& member : members) {
        std::optional<Network> started = networkAfter(member, before, progress);
        if (!started) {
            // It finds no rest at these inputs, and the rows will correct any other guess.
            started = member;
            started->frame.rest = 0;
        }
        fitFirstState(
            *started, [&](const Network& tried) { return errorsAt(tried, fitted, measurement, rows); }, progress);
        started = networkAfter(*started, during, progress);
        if (!started)
            return {network};
        member = std::move(*started);
    }
    return {meanOf(members), last};
}

} // namespace understudy
