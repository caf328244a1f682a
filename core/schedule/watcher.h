#pragma once

#include <span>

namespace understudy {

struct Model;
struct SimulationSettings;

/// Is handed a run's rows as they are computed, on the run's thread. Straight lines between them resolve every edge
/// and spike of every signal: they include the run's samples, the end of each step, and both sides of each jump.
class Watcher {
public:
    virtual ~Watcher() = default;

    /// Any rows so far are void: a run may start again. `model` lasts only as long as the run.
    virtual void begin(const Model& model, const SimulationSettings& settings) = 0;
    /// `values` are the model's outputs, then its shown signals. Times never decrease.
    virtual void addRow(double time, std::span<const double> values) = 0;
    /// No more rows will come for a while.
    virtual void pause() = 0;
};

} // namespace understudy
