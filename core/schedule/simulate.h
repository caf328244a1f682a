#pragma once

#include "core/base/progress.h"
#include "core/base/table.h"
#include "core/base/waveform.h"
#include "core/select/chooser.h"

#include <cstdint>
#include <map>
#include <optional>

namespace understudy {

struct Model;
class Watcher;

struct SimulationSettings {
    double start = 0;
    double stop = 10;
    double rtol = 1e-6;
    std::optional<double> atol; ///< Without it, each state's tolerance follows its own size.
    std::optional<double> maxStep;
    std::string method = "auto";
    /// Evenly spaced, both ends included. With 0 no rows are made, which suits `traceOutputs`.
    std::int64_t samples = 1001;
    /// Also gives the outputs as waveforms, which resolve every edge whatever the samples.
    bool traceOutputs = false;
};

/// What a Scope or another sink was shown.
struct Shown {
    std::string block;
    std::string type;
    std::vector<Column> signals; ///< At the times of the result's table.
};

struct SimulationResult {
    Table table;                  ///< One column for each output of the model.
    std::vector<Waveform> traces; ///< The same, if `traceOutputs` was set.
    std::vector<Shown> shown;
    std::vector<std::vector<double>> witnesses; ///< The signals that the run of the model's twin must agree on.
    double seconds = 0;                         ///< Solving alone, without loading.
    /// Roughly `seconds` on a usual core, but counted from steps and equations, and so the same in every run.
    double effort = 0;
    std::string method;
    std::int64_t steps = 0;
    std::int64_t events = 0;
    std::map<std::string, double> selfSteppingSeconds; ///< The part of `seconds` spent in each such block.
    DecisionLog choices;
};

struct SimulationInputs {
    std::span<const Waveform> signals;  ///< One for each input of the model, covering the run.
    std::span<const double> parameters; ///< One for each tunable parameter; empty keeps their compiled values.
    Watcher* watcher = nullptr;
};

/// Runs a model, which several threads may share. Throws Error, naming the block and the time.
SimulationResult simulate(const Model& model, const SimulationSettings& settings, const SimulationInputs& inputs = {},
                          const Progress& progress = {});

} // namespace understudy
