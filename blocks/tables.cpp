#include "blocks/common_params.h"
#include "blocks/library.h"
#include "core/store/table_file.h"

#include <QCryptographicHash>

#include <algorithm>

namespace understudy {
namespace {

/// Straight lines through the points, and the end values outside them. Two points with one x are a jump.
Expr interpolated(const std::vector<double>& x, const std::vector<double>& y, Expr u)
{
    // Piece k lies between points k − 1 and k; the first and the last are flat.
    std::vector<double> slopes(x.size() + 1);
    for (std::size_t k = 1; k < x.size(); ++k)
        slopes[k] = x[k] > x[k - 1] ? (y[k] - y[k - 1]) / (x[k] - x[k - 1]) : 0;
    const Expr piece = countReached(x, u);
    return element(y, piece - 1) + element(slopes, piece) * (u - element(x, piece - 1));
}

void lookup(BlockBuilder& b)
{
    const std::vector<double> x = b.numbers("x");
    const std::vector<double> y = b.numbers("y");
    b.require(!x.empty() && x.size() == y.size(), "x and y must be equally long, and not empty");
    b.require(std::ranges::is_sorted(x), "x must be in rising order");
    b.output("y", interpolated(x, y, b.input("u")));
}

/// Where an input lies along one axis of a grid: `share` of the way from point `cell` to the next.
struct GridPlace {
    std::size_t points;
    Expr cell;
    Expr share;
};

GridPlace placeOn(BlockBuilder& b, const std::string& axis, Expr u)
{
    const std::vector<double> x = b.numbers(axis);
    b.require(x.size() >= 2 && std::ranges::adjacent_find(x, std::greater_equal()) == x.end(),
              axis + " must have at least two entries, each greater than the one before");
    const Expr cell = countReached(std::span(x).subspan(1, x.size() - 2), u);
    const Expr left = element(x, cell);
    return {x.size(), cell, (clamp(u, x.front(), x.back()) - left) / (element(x, cell + 1) - left)};
}

void lookup2D(BlockBuilder& b)
{
    const GridPlace row = placeOn(b, "x", b.input("u1"));
    const GridPlace column = placeOn(b, "y", b.input("u2"));
    const std::vector<std::vector<double>> z = b.matrix("z");
    b.require(z.size() == row.points && z[0].size() == column.points,
              "z must have a row for each entry of x, and a column for each entry of y");
    std::vector<double> values;
    for (const std::vector<double>& entries : z)
        values.insert(values.end(), entries.begin(), entries.end());
    const auto alongRow = [&](Expr index) {
        const Expr first = index * static_cast<double>(column.points) + column.cell;
        return (1 - column.share) * element(values, first) + column.share * element(values, first + 1);
    };
    b.output("y", (1 - row.share) * alongRow(row.cell) + row.share * alongRow(row.cell + 1));
}

std::vector<std::string> chosenColumns(const BlockParams& params)
{
    std::vector<std::string> names =
        params.has("columns") ? params.names("columns") : readColumnNames(params.file("file"));
    if (names.empty())
        throw Error("there is no column to read");
    return names;
}

Table tableOf(const BlockParams& params)
{
    return readTable(params.file("file"), chosenColumns(params));
}

void fromFile(BlockBuilder& b)
{
    const Table table = tableOf(b);
    const bool holds = b.text("between") == "hold";
    std::vector<Expr> y;
    for (const Column& column : table.columns)
        y.push_back(holds ? element(column.values, countReached(table.time, b.time()) - 1)
                          : interpolated(table.time, column.values, b.time()));
    b.outputChannels("y", y);
}

void addTableDigest(const BlockParams& params, Identity& identity)
{
    const Table table = tableOf(params);
    QCryptographicHash hash(QCryptographicHash::Sha256);
    hash.addData(QByteArrayView(std::as_bytes(std::span(table.time))));
    for (const Column& column : table.columns)
        hash.addData(QByteArrayView(std::as_bytes(std::span(column.values))));
    identity["the table's digest"] = hash.result().toHex().left(16).toStdString();
}

} // namespace

BlockType lookupBlock()
{
    return {.name = "Lookup",
            .summary = "Straight lines through the points (x, y); outside them it holds the end values.",
            .params = {listParam("x", "Inputs, in rising order", {0, 1, 2}),
                       listParam("y", "The output at each", {0, 1, 4})},
            .equations = lookup};
}

BlockType lookup2DBlock()
{
    return {.name = "Lookup2D",
            .summary = "Interpolates bilinearly in the table z; outside it, it holds the values at its edge.",
            .params = {listParam("x", "Values of u1, in rising order", {0, 1}),
                       listParam("y", "Values of u2, in rising order", {0, 1}),
                       {.name = "z",
                        .help = "The outputs: a row for each x, a column for each y",
                        .kind = ParamKind::Matrix,
                        .example = Value::List{Value::List{0, 1}, Value::List{1, 4}}}},
            .ports = fixedPorts({"u1", "u2"}, {"y"}),
            .equations = lookup2D};
}

BlockType fromFileBlock()
{
    return {
        .name = "FromFile",
        .summary = "Plays a table against its time column, with a channel for each other column. Before the first "
                   "row and after the last it holds their values.",
        .params = {{"file", {}, "The table, as CSV", ParamKind::File},
                   {"columns", {}, "Their names; all of them if none is given", ParamKind::Names},
                   choiceParam("between", "What it gives between two rows", {"linear", "hold"})},
        .channels = Channels::Whole,
        .ports = fixedPorts({}, {"y"}),
        .widths = [](const BlockParams& params,
                     const std::vector<int>&) { return std::vector{static_cast<int>(chosenColumns(params).size())}; },
        .identity = addTableDigest,
        .equations = fromFile};
}

} // namespace understudy
