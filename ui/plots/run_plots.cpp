#include "ui/plots/run_plots.h"

#include "core/base/text.h"
#include "core/schedule/simulate.h"
#include "ui/common/text.h"
#include "ui/common/theme.h"
#include "ui/plots/plot_widget.h"

#include <QLabel>
#include <QVBoxLayout>

namespace understudy {
namespace {

Plot plotOf(const QString& title, Table signalTable)
{
    constexpr std::size_t mostCurves = 64;
    const auto table = std::make_shared<const Table>(std::move(signalTable));
    const std::size_t count = std::min(table->columns.size(), mostCurves);
    Plot plot{.title = title};
    if (count < table->columns.size())
        plot.title += QObject::tr(" (the first %1 of %2)").arg(count).arg(table->columns.size());
    for (std::size_t i = 0; i < count; ++i)
        plot.curves.push_back({table, i, toQt(table->columns[i].name), Theme::series(static_cast<int>(i))});
    return plot;
}

Plot xyPlotOf(const QString& title, Table xy)
{
    const QString name = QObject::tr("%1 against %2").arg(toQt(xy.columns[1].name), toQt(xy.columns[0].name));
    const Curve curve{std::make_shared<const Table>(std::move(xy)), 1, name, Theme::series(0), Curve::Style::Faint};
    return {.title = title, .curves = {curve}, .xUnit = "", .xColumn = 0};
}

} // namespace

QString readingOf(const Shown& display)
{
    constexpr std::size_t mostValues = 32;
    QStringList values;
    for (std::size_t k = 0; k < std::min(display.signals.size(), mostValues); ++k)
        values.append(toQt(roundedText(display.signals[k].values.back())).replace('-', "−"));
    return values.join(", ") + (display.signals.size() > mostValues ? ", …" : "");
}

RunPlots::RunPlots(QWidget* parent)
    : QScrollArea(parent), m_hint(makeLabel({}, "muted")), m_readings(makeLabel({}, "muted")),
      m_column(new QVBoxLayout), m_pathColumn(new QVBoxLayout)
{
    setWidgetResizable(true);
    setWidget(new QWidget);
    setRole(widget(), "paper");
    auto* row = new QHBoxLayout(widget());
    row->setContentsMargins({});
    row->setSpacing(0);
    row->addLayout(m_column, 3);
    row->addLayout(m_pathColumn);
    m_readings->setContentsMargins(14, 6, 14, 0);
    m_column->addWidget(m_readings);
    m_column->addWidget(m_hint);
    m_hint->setAlignment(Qt::AlignCenter);
    clear();
}

void RunPlots::clear()
{
    setResult({});
    m_hint->setText(QObject::tr("Press Run to plot what reaches each Scope and Outport."));
}

void RunPlots::setResult(SimulationResult result)
{
    std::map<std::string, PlotWidget*> old = std::exchange(m_plots, {});
    const auto add = [&](const std::string& block, const QString& title, std::vector<Column> columns, bool isXY) {
        if (columns.empty())
            return;
        auto kept = old.extract(block);
        PlotWidget* widget = kept ? kept.mapped() : new PlotWidget;
        widget->setPlot((isXY ? xyPlotOf : plotOf)(title, {result.table.time, std::move(columns)}));
        for (const auto& [name, other] : m_plots)
            widget->linkTo(other);
        if (!m_plots.empty())
            widget->showRange(m_plots.begin()->second->shownRange());
        m_column->removeWidget(widget);
        m_pathColumn->removeWidget(widget);
        (isXY ? m_pathColumn : m_column)->addWidget(widget, 1);
        m_plots[block] = widget;
    };
    QStringList readings;
    for (Shown& shown : result.shown) {
        if (shown.type != "Display")
            add(shown.block, toQt(shown.block), std::move(shown.signals), shown.type == "XYScope");
        else if (shown.signals.size() > 1 || shown.block.find('/') != std::string::npos) // The canvas shows the others.
            readings.append(toQt(shown.block) + " = " + readingOf(shown));
    }
    add({}, QObject::tr("Outports"), std::move(result.table.columns), false);
    auto* row = static_cast<QHBoxLayout*>(widget()->layout());
    row->setStretchFactor(m_pathColumn, m_pathColumn->count() > 0 ? 2 : 0);
    row->setStretchFactor(m_column, m_plots.empty() || std::ssize(m_plots) > m_pathColumn->count() ? 3 : 0);
    m_readings->setText(readings.join("  ·  "));
    m_readings->setVisible(!readings.isEmpty());
    for (const auto& [name, widget] : old)
        delete widget;
    m_hint->setText(QObject::tr("The run had nothing to plot. Wire a signal into a Scope or an Outport."));
    m_hint->setVisible(m_plots.empty() && readings.isEmpty());
}

bool RunPlots::reveal(const std::string& block)
{
    const auto found = m_plots.find(block);
    if (found != m_plots.end())
        ensureWidgetVisible(found->second);
    return found != m_plots.end();
}

} // namespace understudy
