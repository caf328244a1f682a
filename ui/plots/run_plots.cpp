#include "ui/plots/run_plots.h"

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

} // namespace

RunPlots::RunPlots(QWidget* parent) : QScrollArea(parent), m_hint(makeLabel({}, "muted")), m_column(new QVBoxLayout)
{
    setWidgetResizable(true);
    setWidget(new QWidget);
    setRole(widget(), "paper");
    widget()->setLayout(m_column);
    m_column->setContentsMargins({});
    m_column->setSpacing(0);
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
    const auto add = [&](const std::string& block, const QString& title, std::vector<Column> columns) {
        if (columns.empty())
            return;
        auto kept = old.extract(block);
        PlotWidget* widget = kept ? kept.mapped() : new PlotWidget;
        widget->setPlot(plotOf(title, {result.table.time, std::move(columns)}));
        for (const auto& [name, other] : m_plots)
            widget->linkTo(other);
        if (!m_plots.empty())
            widget->showRange(m_plots.begin()->second->shownRange());
        m_column->removeWidget(widget);
        m_column->addWidget(widget, 1);
        m_plots[block] = widget;
    };
    for (Shown& shown : result.shown)
        add(shown.block, toQt(shown.block), std::move(shown.signals));
    add({}, QObject::tr("Outports"), std::move(result.table.columns));
    for (const auto& [name, widget] : old)
        delete widget;
    m_hint->setText(QObject::tr("The run had nothing to plot. Wire a signal into a Scope or an Outport."));
    m_hint->setVisible(m_plots.empty());
}

bool RunPlots::reveal(const std::string& block)
{
    const auto found = m_plots.find(block);
    if (found != m_plots.end())
        ensureWidgetVisible(found->second);
    return found != m_plots.end();
}

} // namespace understudy
