#pragma once

#include "blocks/circuit/circuit.h"
#include "core/base/text.h"
#include "core/store/files.h"
#include "core/store/table_file.h"

#include <QProcess>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <algorithm>
#include <cmath>

namespace understudy::testing {

/// Where reference models and results are, if they are there at all.
inline std::filesystem::path sharedFolder()
{
    return std::filesystem::path(qgetenv("UNDERSTUDY_SOURCE").toStdString()) / "../shared";
}

/// A signal that is linear between points.
struct Points {
    std::vector<double> times;
    std::vector<double> values;

    Waveform waveform() const { return Waveform::throughPoints(times, values); }
};

inline Points bitPoints(std::string_view bits, double stop, double rise, double high)
{
    const auto level = [&](std::size_t k) { return bits[k] == '1' ? high : 0; };
    Points points{{0}, {level(0)}};
    for (std::size_t k = 1; k < bits.size(); ++k) {
        const double edge = stop * static_cast<double>(k) / static_cast<double>(bits.size());
        points.times.insert(points.times.end(), {edge, edge + rise});
        points.values.insert(points.values.end(), {level(k - 1), level(k)});
    }
    points.times.push_back(stop);
    points.values.push_back(points.values.back());
    return points;
}

inline std::unique_ptr<Stepper> openCircuit(const Circuit& circuit, const Progress& progress, double rtol = 1e-6)
{
    return circuitBlock([&](auto) { return circuit; })->open({.rtol = rtol, .progress = progress});
}

/// One whole run of a circuit with one input and one output.
inline Waveform runWhole(Stepper& stepper, const Waveform& input)
{
    const double first = input.at(input.start());
    double initial = 0;
    Waveform output;
    stepper.start(input.start(), input.end(), {&first, 1}, {&initial, 1});
    stepper.advance({&input, 1}, input.end(), {&output, 1});
    return output;
}

/// Errors as shares of the range of a table's first column.
struct Deviation {
    double rms = 0;
    double max = 0;

    Deviation(const Waveform& output, const Table& truth)
    {
        const std::vector<double>& values = truth.columns[0].values;
        const auto [low, high] = std::ranges::minmax(values);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const double error = std::abs(output.at(truth.time[i]) - values[i]) / (high - low);
            rms += error * error;
            max = std::max(max, error);
        }
        rms = std::sqrt(rms / static_cast<double>(values.size()));
    }
};

struct CommandLineRun {
    Table table; ///< The output `y`, at the printing step.
    double seconds = 0;
};

/// The same circuit in the `ngspice` program, with a piecewise linear source.
inline CommandLineRun runCommandLine(const Circuit& circuit, const Points& input, const std::string& options,
                                     const std::string& tran)
{
    std::string deck = "* reference\n" + circuit.cards + "vu u 0 pwl(";
    for (std::size_t i = 0; i < input.times.size(); ++i)
        deck += exactText(input.times[i]) + ' ' + exactText(input.values[i]) + ' ';
    deck += ")\n.options " + options + "\n.save v(y)\n.control\ntran " + tran +
            "\nrusage all\nlinearize v(y)\nwrdata y.txt v(y)\nquit\n.endc\n.end\n";
    const QTemporaryDir temporary;
    const std::filesystem::path folder = temporary.path().toStdString();
    writeFile(folder / ".spiceinit", "set ngbehavior=hsa\nset num_threads=1\nset wr_vecnames\nset numdgt=14\n");
    writeFile(folder / "deck.cir", deck);
    QProcess ngspice;
    ngspice.setWorkingDirectory(temporary.path());
    ngspice.start("ngspice", {"-b", "deck.cir"});
    ngspice.waitForFinished(-1);
    const QRegularExpression time(R"(Total analysis time \(seconds\) = (\S+))");
    return {readTable(folder / "y.txt", {"y"}), time.match(ngspice.readAllStandardOutput()).captured(1).toDouble()};
}

} // namespace understudy::testing
