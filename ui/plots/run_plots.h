#pragma once

#include <QScrollArea>

#include <map>

class QLabel;
class QVBoxLayout;

namespace understudy {

class PlotWidget;
struct Shown;
struct SimulationResult;

/// A Display's last values.
QString readingOf(const Shown& display);

/// A plot for each Scope of the last run and one for its Outports, on one time axis, with the XYScopes beside them.
class RunPlots : public QScrollArea {
public:
    explicit RunPlots(QWidget* parent = nullptr);

    void setResult(SimulationResult result);
    void clear();
    /// Scrolls to a Scope's plot. Returns whether it has one.
    bool reveal(const std::string& block);

private:
    QLabel* m_hint;
    QLabel* m_readings;
    QVBoxLayout* m_column;
    QVBoxLayout* m_pathColumn;
    std::map<std::string, PlotWidget*> m_plots; ///< By block; the Outports' has no name.
};

} // namespace understudy
