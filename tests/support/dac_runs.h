#pragma once

#include "blocks/circuit/dac.h"
#include "tests/support/circuit_runs.h"

namespace understudy::testing {

inline constexpr double dacCodeTime = 200e-9;

/// The codes as the value of a `--set`.
inline std::string codeList(const std::vector<int>& codes)
{
    std::string text;
    for (const int code : codes)
        text += (text.empty() ? "[" : ",") + std::to_string(code);
    return text + "]";
}

/// The circuit in the `ngspice` program, with codes of 200 ns and edges of 2 ns, sampled every 5 ns.
inline CommandLineRun runDacInNgspice(Circuit circuit, const std::vector<int>& codes, const std::string& options,
                                      const std::string& longestStep = "5n")
{
    const double stop = dacCodeTime * static_cast<double>(codes.size());
    for (std::size_t bit = 0; bit < circuit.inputs.size(); ++bit) {
        std::string bits;
        for (const int code : codes)
            bits += (code >> bit & 1) != 0 ? '1' : '0';
        const Points points = bitPoints(bits, stop, 2e-9, circuit.supply);
        circuit.cards += 'v' + circuit.inputs[bit] + ' ' + circuit.inputs[bit] + " 0 pwl(";
        for (std::size_t i = 0; i < points.times.size(); ++i)
            circuit.cards += exactText(points.times[i]) + ' ' + exactText(points.values[i]) + ' ';
        circuit.cards += ")\n";
    }
    return runCommandLine(circuit, {{0, stop}, {0, 0}}, options, "5n " + exactText(stop) + " 0 " + longestStep);
}

/// The largest distance from vdd·code/2^bits just before the next code, in steps of the lowest bit.
inline double settledError(const Waveform& y, const std::vector<int>& codes, int bits, double vdd = 1.8)
{
    double worst = 0;
    for (std::size_t k = 0; k < codes.size(); ++k) {
        const double level = y.at((static_cast<double>(k) + 0.995) * dacCodeTime) / vdd * (1 << bits);
        worst = std::max(worst, std::abs(level - codes[k]));
    }
    return worst;
}

inline Waveform curveOf(const Table& table)
{
    return Waveform::throughPoints(table.time, table.columns[0].values);
}

} // namespace understudy::testing
