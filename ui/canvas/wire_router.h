#pragma once

#include <QList>
#include <QPoint>
#include <QRect>

#include <optional>
#include <unordered_map>
#include <vector>

namespace understudy {

/// Blocks, ports and wires all lie on a grid of this pitch.
inline constexpr int gridPitch = 10;

/// One wire, in canvas coordinates.
struct Route {
    QList<QPoint> corners;        ///< From the output to the input, both included.
    std::optional<QPoint> branch; ///< Where it leaves another wire from the same output.
};

/// Finds right-angled ways for wires: short, with few bends, round the blocks and never along another signal.
class WireRouter {
public:
    /// `count` is 1 to add a block and −1 to take it away again.
    void markBlock(const QRect& body, const QRect& caption, int count);
    /// The same for the wires of one output.
    void markRoutes(const std::vector<Route>& routes, int count);

    /// One route for each input, sharing their way where they can. Wires leave and arrive heading right.
    std::vector<Route> route(QPoint output, const std::vector<QPoint>& inputs) const;

private:
    class Search;
    struct Cell {
        int toll = 0; ///< For lying in or near a block.
        int horizontal = 0;
        int vertical = 0;
    };

    void addToll(const QRect& area, int toll);
    Cell cellAt(QPoint cell) const;

    std::unordered_map<quint64, Cell> m_cells;
};

} // namespace understudy
