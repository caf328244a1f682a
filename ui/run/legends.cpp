#include "ui/run/legends.h"

#include "core/compile/compile.h"
#include "ui/common/text.h"
#include "ui/document/levels.h"

#include <QObject>

namespace understudy {
namespace {

std::string nameOf(const Diagram& level, const PortName& output)
{
    const std::string name = signalName(level, output);
    return name.empty() ? output.block + (output.port == "y" ? "" : "." + output.port) : name;
}

/// A column's name without its channel.
std::string portOf(const Column& column)
{
    return column.name.substr(0, column.name.ends_with(']') ? column.name.rfind('[') : std::string::npos);
}

/// `block` is the pane's, without its path.
std::string nameOf(const Diagram& level, const Pane& pane, const std::string& block, const std::string& port)
{
    if (pane.type == probeType)
        return nameOf(level, {block, port});
    const bool isOutport = pane.block.empty();
    const auto wire =
        std::ranges::find(level.wires, isOutport ? PortName{port, "u"} : PortName{block, port}, &Wire::to);
    if (wire == level.wires.end() || (isOutport && signalName(level, wire->from).empty()))
        return port;
    return nameOf(level, wire->from);
}

void writeLegend(Pane& pane, const Diagram& diagram, const Registry& registry)
{
    const bool isProbe = pane.type == probeType;
    const std::size_t pathLength = pane.block.size() - (isProbe ? portOf(pane.table->columns[0]).size() + 1 : 0);
    LevelPath path = namesAlong(diagram, pane.block.substr(0, pathLength), registry);
    std::string block;
    if (!path.empty()) {
        block = path.back();
        path.pop_back();
    }
    const LevelView inside = path.empty() ? LevelView() : levelAt(diagram, path, registry);
    pane.title = pane.block.empty() ? QObject::tr("Outports") : toQt(pane.block);
    pane.legend.clear();
    for (const Column& column : pane.table->columns) {
        const std::string port = portOf(column);
        const std::string name = nameOf(path.empty() ? diagram : inside.diagram, pane, block, port);
        pane.legend.push_back(toQt(name + column.name.substr(port.size())));
        if (isProbe)
            pane.title = QObject::tr("Probe: %1").arg(toQt(path.empty() ? name : pathText(path) + "/" + name));
    }
}

} // namespace

void writeLegends(std::vector<Pane>& panes, const Diagram& diagram, const Registry& registry)
{
    for (Pane& pane : panes)
        writeLegend(pane, diagram, registry);
}

} // namespace understudy
