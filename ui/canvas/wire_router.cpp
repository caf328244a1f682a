#include "ui/canvas/wire_router.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <queue>
#include <unordered_set>

namespace understudy {
namespace {

// Costs, beside 10 for a step from one grid point to the next.
constexpr int stepCost = 10;
constexpr int bendCost = 45;
constexpr int crossingCost = 110;
constexpr int besideWireCost = 3;
constexpr int besideBlockCost = 25;
constexpr int captionCost = 200;
constexpr int alongWireCost = 400;
constexpr int throughBlockCost = 900;

// A search that has tried this many points presses on for its goal, and later takes the plain way.
constexpr std::size_t patience = 6000;
constexpr std::size_t searchLimit = 40000;

constexpr std::array<QPoint, 4> headings{QPoint(1, 0), QPoint(0, 1), QPoint(-1, 0), QPoint(0, -1)};
constexpr QPoint right = headings[0];

using Path = std::vector<QPoint>; ///< Grid points.

quint64 keyOf(QPoint cell, std::size_t heading = 0)
{
    return quint64{static_cast<quint32>(cell.x())} << 32 | static_cast<quint32>(cell.y()) << 2 | heading;
}

QPoint stepTowards(QPoint from, QPoint to)
{
    const QPoint way = to - from;
    return way.x() != 0 ? QPoint(way.x() > 0 ? 1 : -1, 0) : QPoint(0, way.y() > 0 ? 1 : -1);
}

QList<QPoint> cornersOf(const Path& path)
{
    QList<QPoint> corners;
    for (std::size_t i = 0; i < path.size(); ++i) {
        if (i == 0 || i + 1 == path.size() || path[i] - path[i - 1] != path[i + 1] - path[i])
            corners.append(path[i] * gridPitch);
    }
    return corners;
}

} // namespace

/// A* over grid points and headings, from anywhere on the earlier paths of one output to one more input.
class WireRouter::Search {
public:
    Search(const WireRouter& router, const std::vector<Path>& earlier, QPoint input)
        : m_router(router), m_earlier(earlier), m_goal(input - right)
    {
    }

    /// The whole path from the output, and how many of its points it shares. Nothing if it gave up.
    std::optional<std::pair<Path, std::size_t>> run(int haste, std::size_t limit)
    {
        m_haste = haste;
        m_nodes.clear();
        m_open = {};
        m_closed.clear();
        m_tree.clear();
        seed();
        while (!m_open.empty() && m_closed.size() < limit) {
            const std::size_t index = m_open.top().second;
            m_open.pop();
            const Node node = m_nodes[index];
            if (node.cell == m_goal && node.heading != 2)
                return pathTo(index);
            if (m_closed.insert(keyOf(node.cell, node.heading)).second)
                expand(node, index);
        }
        return {};
    }

private:
    struct Node {
        QPoint cell;
        std::size_t heading = 0;
        int cost = 0;
        std::optional<std::size_t> parent;
        std::size_t path = 0;   ///< Which earlier path it comes from,
        std::size_t shared = 0; ///< and after how many of its points.
    };
    using Entry = std::pair<std::pair<int, int>, std::size_t>;

    void seed()
    {
        for (std::size_t p = 0; p < m_earlier.size(); ++p) {
            const Path& path = m_earlier[p];
            for (std::size_t i = 1; i < std::max<std::size_t>(2, path.size() - 1); ++i) {
                if (!m_tree.insert(keyOf(path[i])).second)
                    continue;
                const auto heading = std::ranges::find(headings, path[i] - path[i - 1]) - headings.begin();
                const int cost = static_cast<int>(i) + m_router.cellAt(path[i]).toll;
                push({path[i], static_cast<std::size_t>(heading), cost, {}, p, i + 1});
            }
        }
    }

    void expand(const Node& node, std::size_t index)
    {
        const Cell here = m_router.cellAt(node.cell);
        for (const std::size_t turn : {0U, 1U, 3U}) {
            Node next = node;
            next.heading = (node.heading + turn) % 4;
            next.cell += headings.at(next.heading);
            next.parent = index;
            if (m_tree.contains(keyOf(next.cell)) || m_closed.contains(keyOf(next.cell, next.heading)))
                continue;
            next.cost += costOfEntering(next.cell, next.heading);
            // A bend or a branch on top of another signal would look like a join.
            if (turn != 0)
                next.cost += bendCost + (here.horizontal + here.vertical > 0 ? alongWireCost : 0);
            push(next);
        }
    }

    int costOfEntering(QPoint point, std::size_t heading) const
    {
        if (point == m_goal)
            return stepCost + (heading == 0 ? 0 : bendCost + besideBlockCost);
        const auto along = heading % 2 == 0 ? &Cell::horizontal : &Cell::vertical;
        const auto across = heading % 2 == 0 ? &Cell::vertical : &Cell::horizontal;
        const QPoint aside = headings.at((heading + 1) % 4);
        const Cell cell = m_router.cellAt(point);
        const bool crowded = m_router.cellAt(point + aside).*along + m_router.cellAt(point - aside).*along > 0;
        return stepCost + cell.toll + (cell.*along > 0 ? alongWireCost : 0) + (cell.*across > 0 ? crossingCost : 0) +
               (crowded ? besideWireCost : 0);
    }

    void push(const Node& node)
    {
        const QPoint way = m_goal - node.cell;
        int bends = node.heading % 2 == 1 ? 1 : (way.y() == 0 && node.heading == 0 ? 0 : 2);
        if (way.x() < 0)
            bends = node.heading == 0 ? 4 : (node.heading == 2 ? 2 : 3);
        const int left = way.isNull() ? 0 : stepCost * way.manhattanLength() + bendCost * bends;
        m_open.push({{node.cost + m_haste * left, left}, m_nodes.size()});
        m_nodes.push_back(node);
    }

    std::pair<Path, std::size_t> pathTo(std::size_t index) const
    {
        Path own{m_goal + right};
        for (; m_nodes[index].parent; index = *m_nodes[index].parent)
            own.push_back(m_nodes[index].cell);
        const Node& start = m_nodes[index];
        Path path = m_earlier[start.path];
        path.resize(start.shared);
        path.insert(path.end(), own.rbegin(), own.rend());
        return {path, start.shared};
    }

    const WireRouter& m_router;
    const std::vector<Path>& m_earlier;
    QPoint m_goal;
    int m_haste = 1;
    std::vector<Node> m_nodes;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> m_open;
    std::unordered_set<quint64> m_closed;
    std::unordered_set<quint64> m_tree;
};

void WireRouter::markBlock(const QRect& body, const QRect& caption, int count)
{
    addToll(body, count * throughBlockCost);
    addToll(body.adjusted(-gridPitch, -gridPitch, gridPitch, gridPitch), count * besideBlockCost);
    addToll(caption, count * captionCost);
}

void WireRouter::addToll(const QRect& area, int toll)
{
    const auto first = [](int edge) { return static_cast<int>(std::ceil(double(edge) / gridPitch)); };
    for (int x = first(area.x()); x * gridPitch <= area.x() + area.width(); ++x) {
        for (int y = first(area.y()); y * gridPitch <= area.y() + area.height(); ++y)
            m_cells[keyOf({x, y})].toll += toll;
    }
}

void WireRouter::markRoutes(const std::vector<Route>& routes, int count)
{
    for (const Route& route : routes) {
        for (qsizetype i = 1; i < route.corners.size(); ++i) {
            const QPoint from = route.corners[i - 1] / gridPitch;
            const QPoint to = route.corners[i] / gridPitch;
            const QPoint step = stepTowards(from, to);
            // No search goes further than this, so the rest of a longer wire is in nobody's way.
            const int length = std::min<int>((to - from).manhattanLength(), searchLimit);
            for (int k = 0; k <= length; ++k)
                m_cells[keyOf(from + k * step)].*(step.y() == 0 ? &Cell::horizontal : &Cell::vertical) += count;
        }
    }
}

WireRouter::Cell WireRouter::cellAt(QPoint cell) const
{
    const auto found = m_cells.find(keyOf(cell));
    return found == m_cells.end() ? Cell{} : found->second;
}

std::vector<Route> WireRouter::route(QPoint output, const std::vector<QPoint>& inputs) const
{
    // The straightest forward wire is the trunk, and the others branch from it.
    std::vector<std::size_t> order(inputs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) {
        const QPoint way = inputs[i] - output;
        return std::tuple(way.x() <= 0, way.y() != 0, way.manhattanLength());
    });

    std::vector<Route> routes(inputs.size());
    const QPoint start = output / gridPitch;
    std::vector<Path> paths{{start, start + right}};
    for (const std::size_t i : order) {
        Search search(*this, paths, inputs[i] / gridPitch);
        auto found = search.run(1, patience);
        if (!found)
            found = search.run(3, searchLimit);
        if (!found) {
            const int x = output.x() + gridPitch;
            routes[i].corners = {output, {x, output.y()}, {x, inputs[i].y()}, inputs[i]};
            continue;
        }
        auto& [path, shared] = *found;
        routes[i].corners = cornersOf(path);
        if (paths.size() > 1)
            routes[i].branch = path[shared - 1] * gridPitch;
        paths.push_back(std::move(path));
    }
    return routes;
}

} // namespace understudy
