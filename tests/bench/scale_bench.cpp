// How time and memory grow with the size of a diagram and the length of a run, from the program's start to its exit.
#include "core/base/stopwatch.h"
#include "tests/support/diagrams.h"
#include "tests/support/program.h"

#include <QTemporaryDir>

#include <cstdio>

using namespace understudy;
using namespace understudy::testing;

namespace {

/// A sine through `length` blocks, which are the given ones in turn.
Diagram chain(int length, const std::vector<std::string>& links)
{
    std::string lines = "b0 Sine\n";
    for (int k = 1; k <= length; ++k)
        lines += "b" + std::to_string(k) + " " + links[k % links.size()] + " <- b" + std::to_string(k - 1) + "\n";
    return sketch(lines + "y Outport <- b" + std::to_string(length));
}

/// Prints the least time of three runs and the peak memory, and returns that time.
double measure(const std::string& title, const Diagram& diagram)
{
    const QTemporaryDir folder;
    const QString file = folder.filePath("large.diagram");
    writeDiagram(diagram, file.toStdString());
    double seconds = INFINITY;
    Finished finished;
    for (int repeat = 0; repeat < 3; ++repeat) {
        const Stopwatch stopwatch;
        finished = execute("/usr/bin/time", {"--format=%M", programPath(), "run", file, "--json"});
        seconds = std::min(seconds, stopwatch.seconds());
    }
    const double steps = numberIn(printedObject(finished), "steps");
    std::printf("| %s | %.0f | %.3f | %.0f |\n", title.c_str(), steps, seconds, std::stod(finished.err) / 1000);
    return seconds;
}

} // namespace

int main()
try {
    std::puts("| diagram | steps | start to exit, s | peak memory, MB |\n|---|---|---|---|");
    const std::string gain = R"(Gain {"k": 1.000001})";
    const std::string lag = R"(TransferFunction {"num": [1], "den": [0.1, 1]})";
    std::string ratios;
    for (const auto& [name, links] : std::vector<std::pair<std::string, std::vector<std::string>>>{
             {"gains", {gain}},
             {"lags", {lag}},
             {"mixed blocks",
              {gain, lag, R"(Saturation {"min": -2, "max": 2})", R"j(Function {"expression": "tanh(u)"})j"}}}) {
        const double small = measure("chain of 10,000 " + name, chain(10'000, links));
        ratios +=
            " " +
            QString::number(measure("chain of 100,000 " + name, chain(100'000, links)) / small, 'f', 1).toStdString();
    }
    for (const double stop : {1e3, 1e5}) {
        measure("relay, delay and hold in a loop, to t = " + QString::number(stop).toStdString(),
                sketch(R"(x Integrator <- hold
                          late Delay {"time": 0.25} <- x
                          relay Relay {"on": -1, "off": 1} <- late
                          hold ZeroOrderHold {"period": 0.03} <- relay
                          y Outport <- x)",
                       {{"stop", stop}}));
    }
    std::printf("\nTime for 100,000 blocks over that for 10,000:%s\n", ratios.c_str());
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
