#include "core/study/analysis/frequency_response.h"

#include "core/study/analysis/transfer.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

namespace understudy {
namespace {

using Kind = Quantity::Kind;
using Gains = std::vector<std::complex<double>>;
using std::numbers::pi;

/// Angular frequencies.
struct Band {
    double low = INFINITY;
    double high = 0;
};

/// Whether a gain is large enough that its phase means something.
bool passes(std::complex<double> gain)
{
    return std::abs(gain) > 1e-100 && std::abs(gain) < 1e300;
}

/// Where poles and delays act. Their lags add up, so the phase is still small at its low end.
Band bandOfPoles(const Slopes& slopes, const std::vector<Pole>& poles)
{
    double lag = 0;
    Band band;
    const auto include = [&](double rate) {
        lag += rate > 0 ? 1 / rate : 0;
        band.high = std::max(band.high, rate);
    };
    for (const Pole& pole : poles)
        include(std::abs(pole.s));
    for (const Quantity& quantity : slopes.quantities) {
        if (quantity.seconds > 0)
            include(1 / quantity.seconds);
    }
    band.low = lag > 0 ? 1 / lag : INFINITY;
    return band;
}

/// Zeros show as bends in the gain, which may lie well outside the poles.
Band withBends(Band band, Transfer& transfer, double highest)
{
    const Band scan = band.high > 0 ? Band{1e-5 * band.low, 1e5 * band.high} : Band{1e-9, 1e12};
    std::array<Gains, 3> last;
    for (int k = 0; scan.low * std::pow(3, k) < std::min(scan.high, highest); ++k) {
        const double omega = scan.low * std::pow(3, k);
        last = {last[1], last[2], transfer.at({0, omega})};
        for (std::size_t c = 0; c < last[0].size(); ++c) {
            const double bend = std::log(std::abs(last[0][c] / last[1][c] * last[2][c] / last[1][c]));
            // Where terms cancel, what is left of a tiny gain is rounding.
            if (std::abs(bend) > 0.3 && std::isfinite(bend) && std::abs(last[1][c]) > 1e-13)
                band = {std::min(band.low, omega / 3), std::max(band.high, omega / 3)};
        }
    }
    return band.high > 0 ? band : Band{2 * pi, 2 * pi};
}

/// Half the sampling rate, or where a delay has turned the phase a few times: more, if a block has a corner there.
double highestOfUse(const Slopes& slopes)
{
    double longest = 0;
    for (const Quantity& quantity : slopes.quantities) {
        if (quantity.kind == Kind::Memory)
            return pi / quantity.seconds;
        longest = std::max(longest, quantity.seconds);
    }
    if (longest == 0)
        return INFINITY;
    double highest = 10 / longest;
    for (const Pole& pole : polesOf(slopes.part(slopes.ofKind(Kind::State)), {}).all)
        highest = std::max(highest, 5 * std::abs(pole.s));
    return std::min(highest, 300 / longest);
}

Band bandOf(const Slopes& slopes, const std::vector<Pole>& poles, Transfer& transfer)
{
    const double highest = highestOfUse(slopes);
    const Band band = withBends(bandOfPoles(slopes, poles), transfer, highest);
    const auto decade = [](double omega, double (*round)(double)) {
        return 2 * pi * std::pow(10, round(std::log10(omega / (2 * pi))));
    };
    return {decade(band.low / 20, std::floor), std::min(decade(band.high * 10, std::ceil), highest)};
}

/// The limit for s → 0, from two small values of s where the equations are singular at 0 itself.
std::vector<double> dcGains(Transfer& transfer, const std::vector<Pole>& poles, double lowest)
{
    const bool isSingular = std::ranges::any_of(poles, [](const Pole& pole) { return pole.s == 0.0; });
    const Gains near = transfer.at(isSingular ? 1e-4 * lowest : 0);
    const Gains twice = transfer.at(isSingular ? 2e-4 * lowest : 0);
    std::vector<double> gains;
    for (std::size_t c = 0; c < near.size(); ++c) {
        const double a = near[c].real();
        const double b = twice[c].real();
        gains.push_back(std::abs(a) > 1.5 * std::abs(b)   ? std::copysign(INFINITY, a)
                        : std::abs(b) > 1.5 * std::abs(a) ? 0
                                                          : 2 * a - b + 0.0);
    }
    return gains;
}

/// Walks up the frequencies in steps so short that no phase can turn unseen.
class Sweep {
public:
    Sweep(Transfer& transfer, Table& table) : m_transfer(transfer), m_table(table) {}

    /// `stops` are frequencies to land on; the last ends the sweep.
    void run(double low, const std::set<double>& stops, const Progress& progress)
    {
        constexpr std::size_t mostPoints = 20'000;
        constexpr double longest = std::numbers::ln10 / 40;
        constexpr double shortest = 1e-5;
        const double high = *stops.rbegin();
        begin(low);
        double stride = longest;
        while (m_omega < high && m_table.time.size() < mostPoints) {
            progress.report(0.5 + 0.5 * std::log(m_omega / low) / std::log(high / low), "Sweeping the frequencies");
            const double omega = std::min(m_omega * std::exp(stride), *stops.upper_bound(m_omega));
            const Gains gains = m_transfer.at({0, omega});
            double change = 0;
            for (std::size_t c = 0; c < gains.size(); ++c) {
                if (passes(gains[c]) && passes(m_gains[c]))
                    change = std::max(change, std::abs(std::log(gains[c] / m_gains[c])));
            }
            if (change > 0.3 && stride > shortest) {
                stride /= 2;
                continue;
            }
            if (std::ranges::none_of(gains, passes) && std::ranges::any_of(m_gains, passes) &&
                !std::isnan(gains[0].real()) && omega < high)
                return; // Nothing passes from here on.
            stride = std::min(longest, change < 0.15 ? 1.5 * stride : stride);
            add(omega, gains);
        }
    }

private:
    /// Each integrator starts the phase at −90°, and a negative gain at a further −180°.
    void begin(double omega)
    {
        m_gains = m_transfer.at({0, omega});
        const Gains above = m_transfer.at({0, 1.01 * omega});
        for (std::size_t c = 0; c < above.size(); ++c) {
            const double power = std::round(std::log(std::abs(above[c] / m_gains[c])) / std::log(1.01));
            const double expected = passes(m_gains[c]) ? (power - 1) * pi / 2 : 0;
            m_phases.push_back(expected + std::remainder(std::arg(m_gains[c]) - expected, 2 * pi));
        }
        m_wasRising.resize(above.size());
        add(omega, Gains(m_gains));
    }

    void add(double omega, const Gains& gains)
    {
        m_omega = omega;
        m_table.time.push_back(omega / (2 * pi));
        for (std::size_t c = 0; c < gains.size(); ++c) {
            const bool known = passes(gains[c]);
            if (known) {
                double turn = std::remainder(std::arg(gains[c]) - m_phases[c], 2 * pi);
                // Half a turn at once: an undamped pole turns the phase down, and an undamped zero up.
                if (std::abs(turn) > pi - 0.05 && (turn > 0) == m_wasRising[c])
                    turn -= std::copysign(2 * pi, turn);
                m_phases[c] += turn;
                m_wasRising[c] = std::abs(gains[c]) > std::abs(m_gains[c]);
                m_gains[c] = gains[c];
            }
            m_table.columns[2 * c].values.push_back(known ? 20 * std::log10(std::abs(gains[c])) : NAN);
            m_table.columns[2 * c + 1].values.push_back(known ? m_phases[c] * 180 / pi : NAN);
        }
    }

    Transfer& m_transfer;
    Table& m_table;
    double m_omega = 0;
    Gains m_gains; ///< The last that passed.
    std::vector<double> m_phases;
    std::vector<bool> m_wasRising;
};

} // namespace

FrequencyResponse frequencyResponse(const Slopes& slopes, const std::vector<Pole>& poles, const Progress& progress)
{
    FrequencyResponse response;
    for (const int output : slopes.ofKind(Kind::Output)) {
        for (const int input : slopes.ofKind(Kind::Input)) {
            response.channels.push_back(slopes.quantities[output].name + "/" + slopes.quantities[input].name);
            response.bode.columns.push_back({response.channels.back() + ".gain_db"});
            response.bode.columns.push_back({response.channels.back() + ".phase_deg"});
        }
    }
    if (response.channels.empty())
        return response;
    const std::unique_ptr<Transfer> made = makeTransfer(slopes);
    Transfer& transfer = *made;
    const Band band = bandOf(slopes, poles, transfer);
    response.dcGains = dcGains(transfer, poles, band.low);
    // A sharp resonance with a zero beside it could lie between two steps.
    std::set<double> stops{band.high};
    for (const Pole& pole : poles) {
        if (pole.s.imag() > 0 && pole.s.imag() < band.high && pole.s.real() != 0 && std::abs(pole.damping()) < 0.1)
            stops.insert(pole.s.imag());
    }
    Sweep(transfer, response.bode).run(band.low, stops, progress);
    return response;
}

} // namespace understudy
