// How quickly the window answers, drawn off screen.

#include "blocks/library.h"
#include "core/base/stopwatch.h"
#include "core/diagram/diagram_file.h"
#include "ui/canvas/canvas.h"
#include "ui/common/theme.h"
#include "ui/main_window.h"

#include <QApplication>
#include <QTemporaryDir>

#include <cmath>
#include <cstdio>

using namespace understudy;

namespace {

/// Prints the median time of `act` and of the drawing that it causes.
void measure(const char* what, int repeats, const std::function<void(int)>& act)
{
    std::vector<double> seconds;
    for (int i = 0; i < repeats; ++i) {
        const Stopwatch watch;
        act(i);
        QApplication::processEvents();
        QApplication::processEvents();
        seconds.push_back(watch.seconds());
    }
    std::ranges::sort(seconds);
    std::printf("%-44s %8.1f ms\n", what, 1e3 * seconds[seconds.size() / 2]);
}

/// First-order lags in a row, each a loop of three blocks, without positions.
Diagram chainOfLags(int count)
{
    Diagram diagram{.blocks = {{.name = "x0", .type = "Step"}}};
    for (int i = 1; i <= count; ++i) {
        const std::string n = std::to_string(i);
        diagram.blocks.insert(diagram.blocks.end(),
                              {{"e" + n, "Sum", {{"signs", "+-"}}}, {"k" + n, "Gain"}, {"x" + n, "Integrator"}});
        diagram.wires.insert(diagram.wires.end(), {{{"x" + std::to_string(i - 1), "y"}, {"e" + n, "u1"}},
                                                   {{"x" + n, "y"}, {"e" + n, "u2"}},
                                                   {{"e" + n, "y"}, {"k" + n, "u"}},
                                                   {{"k" + n, "y"}, {"x" + n, "u"}}});
    }
    return diagram;
}

void measureCanvas()
{
    const QTemporaryDir folder;
    qputenv("UNDERSTUDY_HOME", folder.path().toUtf8());
    const std::filesystem::path file = folder.filePath("large.diagram").toStdString();
    writeDiagram(chainOfLags(667), file);
    std::optional<MainWindow> window;
    measure("making and showing the window", 1, [&](int) {
        window.emplace(standardBlocks()).resize(1366, 768);
        window->show();
    });
    measure("opening and laying out 2,002 blocks", 3, [&](int) { window->open(file); });

    Canvas& canvas = *window->findChild<Canvas*>();
    BlockItem* item = canvas.diagramScene().blockItem("k300");
    measure("a frame of panning, all in view", 21, [&](int i) { canvas.centerOn(item->pos() + QPointF(0, 50 * i)); });
    canvas.resetTransform();
    measure("a frame of panning, full size", 21, [&](int i) { canvas.centerOn(item->pos() + QPointF(0, 5 * i)); });
    measure("a frame of dragging a block", 21, [&](int i) {
        item->moveBy(0, i % 2 == 0 ? 20 : -20);
        canvas.diagramScene().followItems();
    });
    measure("an edit", 21, [&](int i) {
        window->document().edit({}, [&](Diagram& diagram) { diagram.find("k300")->params.set("k", i); });
    });
}

} // namespace

int main(int argc, char** argv)
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QApplication application(argc, argv);
    applyTheme();
    measureCanvas();
}
