// The Inverter block against the ngspice program, on the same netlist. It uses Sky130 where PDK_ROOT is set.
#include "blocks/circuit/inverter.h"
#include "core/base/stopwatch.h"
#include "tests/support/circuit_runs.h"

#include <cstdio>

using namespace understudy;
using namespace understudy::testing;

int main()
{
    const char* process = qEnvironmentVariableIsSet("PDK_ROOT") ? "sky130" : "generic";
    const Points input = bitPoints("010011010", 2e-5, 1e-8, 1.8);
    const Progress progress;
    std::printf("| %s inverter | nrmse | max error | solving | ngspice | ratio |\n|---|---|---|---|---|---|\n",
                process);
    for (const double cload : {150e-12, 10e-12}) {
        const Circuit circuit = inverterCircuit(cmosProcess(process), {.cload = cload});
        const auto stepper = openCircuit(circuit, progress);
        Waveform output;
        double ours = INFINITY;
        double theirs = INFINITY;
        for (int repeat = 0; repeat < 10; ++repeat) {
            const Stopwatch watch;
            output = runWhole(*stepper, input.waveform());
            ours = std::min(ours, watch.seconds());
            theirs = std::min(theirs, runCommandLine(circuit, input, "reltol=1e-4 trtol=1", "10n 20u").seconds);
        }
        const Deviation error(output, runCommandLine(circuit, input, "reltol=1e-6", "10n 20u 0 0.2n").table);
        std::printf("| %g pF | %.4f %% | %.4f %% | %.1f ms | %.0f ms | %.2f |\n", cload * 1e12, 100 * error.rms,
                    100 * error.max, 1e3 * ours, 1e3 * theirs, ours / theirs);
    }
}
