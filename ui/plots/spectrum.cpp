#include "ui/plots/spectrum.h"

#include "ui/plots/thinning.h"

#include <unsupported/Eigen/FFT>

#include <bit>
#include <numbers>
#include <numeric>

namespace understudy {
namespace {

using std::numbers::pi;

constexpr std::size_t longestSegment = 1 << 20;
constexpr std::size_t fewestSamples = 16;

bool areEven(std::span<const double> times)
{
    const double step = (times.back() - times.front()) / double(times.size() - 1);
    for (std::size_t i = 0; i < times.size(); ++i) {
        if (std::abs(times[i] - times.front() - double(i) * step) > 1e-3 * step)
            return false;
    }
    return true;
}

/// The curve's mean over each of so many equal parts of `stretch`, which weighs jumps and narrow pulses exactly.
std::vector<double> meansOver(std::span<const double> times, std::span<const double> values, Range stretch,
                              std::size_t parts)
{
    std::vector<double> means(parts);
    const auto placeOf = [&](std::size_t row) { return stretch.shareOf(times[row]) * double(parts); };
    const Rows rows = rowsWithin(times, stretch);
    for (std::size_t row = std::max<std::size_t>(rows.begin, 1); row <= rows.end && row < times.size(); ++row) {
        const Range piece{placeOf(row - 1), placeOf(row)};
        const double end = std::min(piece.high, double(parts));
        for (double from = std::max(piece.low, 0.0); from < end;) {
            const double to = std::min(std::floor(from) + 1, end);
            const double middle = std::lerp(values[row - 1], values[row], piece.shareOf((from + to) / 2));
            means[static_cast<std::size_t>(from)] += (to - from) * middle;
            from = to;
        }
    }
    return means;
}

/// The five-term flat-top window (D'Antona and Ferrero, 2006), scaled to a sum of one. A sine between two
/// frequencies of the transform loses 0.1 % of its height at most.
std::vector<double> flatTop(std::size_t size)
{
    std::vector<double> window(size);
    for (std::size_t i = 0; i < size; ++i) {
        const double angle = 2 * pi * (double(i) + 0.5) / double(size);
        window[i] = (0.21557895 - 0.41663158 * std::cos(angle) + 0.277263158 * std::cos(2 * angle) -
                     0.083578947 * std::cos(3 * angle) + 0.006947368 * std::cos(4 * angle)) /
                    (0.21557895 * double(size));
    }
    return window;
}

/// Longer records are cut into segments, whose powers are averaged (Welch, 1967).
Table transformed(std::span<const double> samples, double step)
{
    const std::size_t size = std::min(samples.size(), longestSegment);
    const std::size_t segments = (samples.size() + size - 1) / size;
    const std::vector<double> window = flatTop(size);
    std::vector<double> padded(std::min(std::bit_ceil(2 * size), longestSegment));
    std::vector<double> amplitudes(padded.size() / 2 + 1);
    std::vector<std::complex<double>> bins;
    Eigen::FFT<double> fft;
    fft.SetFlag(Eigen::FFT<double>::HalfSpectrum);
    for (std::size_t segment = 0; segment < segments; ++segment) {
        const auto part = samples.subspan(std::min(segment * size, samples.size() - size), size);
        // A large mean would leak over the lowest frequencies.
        const double mean = std::inner_product(part.begin(), part.end(), window.begin(), 0.0);
        for (std::size_t i = 0; i < size; ++i)
            padded[i] = (part[i] - mean) * window[i];
        fft.fwd(bins, padded);
        bins[0] = mean / 2;
        for (std::size_t k = 0; k < amplitudes.size(); ++k)
            amplitudes[k] += std::norm(bins[k]);
    }
    Table spectrum;
    for (std::size_t k = 0; k < amplitudes.size(); ++k) {
        spectrum.time.push_back(double(k) / (double(padded.size()) * step));
        amplitudes[k] = 2 * std::sqrt(amplitudes[k] / double(segments));
    }
    spectrum.columns.push_back({{}, std::move(amplitudes)});
    return spectrum;
}

Table unevenSpectrum(std::span<const double> times, std::span<const double> values, Range stretch, std::size_t points)
{
    const std::size_t parts = std::max({std::size_t{8192}, std::min(4 * points, longestSegment), points});
    const double step = stretch.width() / double(parts);
    Table spectrum = transformed(meansOver(times, values, stretch, parts), step);
    // The upper frequencies hold aliases; the others are freed of the droop that taking means gave them.
    const std::size_t kept = spectrum.time.size() / (parts >= 4 * points ? 4 : 1);
    spectrum.time.resize(kept);
    spectrum.columns[0].values.resize(kept);
    for (std::size_t k = 1; k < kept; ++k) {
        const double angle = pi * spectrum.time[k] * step;
        spectrum.columns[0].values[k] *= angle / std::sin(angle);
    }
    return spectrum;
}

} // namespace

Table spectrumOf(std::span<const double> times, std::span<const double> values, Range stretch)
{
    const Table none{.columns = {{}}};
    const Rows rows = rowsWithin(times, stretch);
    const std::size_t count = rows.end - rows.begin;
    if (count < fewestSamples || times[rows.begin] == times[rows.end - 1])
        return none;
    stretch = {std::max(stretch.low, times.front()), std::min(stretch.high, times.back())};
    const double step = (times[rows.end - 1] - times[rows.begin]) / double(count - 1);
    const bool isEven = areEven(times.subspan(rows.begin, count)) && stretch.width() < double(count + 2) * step;
    Table spectrum =
        isEven ? transformed(values.subspan(rows.begin, count), step) : unevenSpectrum(times, values, stretch, count);
    if (!std::isfinite(spectrum.columns[0].values[0]))
        return none;
    return spectrum;
}

} // namespace understudy
