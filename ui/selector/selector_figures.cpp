#include "ui/selector/selector_figures.h"

#include "core/study/selector/regression.h"

#include <cmath>

namespace understudy {
namespace {

using Points = std::vector<std::pair<double, double>>;

constexpr int greySeries = 6;

void addCurve(Plot& plot, Points points, const QString& name, int series, Curve::Style style = Curve::Style::Dots)
{
    if (points.empty())
        return;
    std::ranges::sort(points);
    const auto table = std::make_shared<Table>();
    std::vector<double>& values = table->columns.emplace_back().values;
    for (const auto& [x, y] : points) {
        table->time.push_back(x);
        values.push_back(y);
    }
    plot.curves.push_back({table, 0, name, {}, style, series});
}

} // namespace

Plot diagonalPlot(std::span<const DiagonalTiming> timings)
{
    Points gauss;
    Points converged;
    Points failed;
    for (const DiagonalTiming& timing : timings) {
        const double x = std::log10(timing.strength);
        gauss.emplace_back(x, std::log10(timing.gaussSeconds));
        (timing.converged ? converged : failed).emplace_back(x, std::log10(timing.gaussSeidelSeconds));
    }
    Plot plot{.title = QObject::tr("Time"), .xUnit = {}, .yUnit = "s", .xIsLog = true, .yIsLog = true};
    addCurve(plot, std::move(gauss), QObject::tr("Gauss"), 0);
    addCurve(plot, std::move(converged), QObject::tr("Gauss-Seidel"), 1);
    addCurve(plot, std::move(failed), QObject::tr("gave up"), greySeries);
    return plot;
}

Plot benefitPlot(const MethodNetwork& network, const Perceptron& pair, std::span<const Contest> contests)
{
    Points trained;
    Points heldOut;
    Range sums{-4, 4};
    for (const Contest& contest : contests) {
        if (!isAllowed(pair.first, contest.allowed) || !isAllowed(pair.second, contest.allowed))
            continue;
        const double z = pair.sum(network.normalise(contest.features));
        sums = {std::min(sums.low, z), std::max(sums.high, z)};
        (contest.heldOut ? heldOut : trained)
            .emplace_back(z, normalisedBenefit(contest.seconds[pair.first], contest.seconds[pair.second]));
    }
    constexpr int pieces = 400;
    Points function;
    for (int k = 0; k <= pieces; ++k) {
        const double z = sums.at(static_cast<double>(k) / pieces);
        function.emplace_back(z, sigmoid(z));
    }
    Plot plot{.title = QObject::tr("Benefit"), .xUnit = {}};
    addCurve(plot, std::move(trained), QObject::tr("training"), 0);
    addCurve(plot, std::move(heldOut), QObject::tr("held out"), 1);
    addCurve(plot, std::move(function), "f(z)", greySeries, Curve::Style::Line);
    return plot;
}

} // namespace understudy
