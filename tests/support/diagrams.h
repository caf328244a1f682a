#pragma once

#include "blocks/library.h"
#include "core/diagram/block_params.h"
#include "core/diagram/diagram_file.h"
#include "core/study/run.h"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace understudy::testing {

/// A diagram from one line for each block: `name Type {"param": 1} <- port=block.port block.port block`.
/// Sources without `port=` go to the inputs in order; a source without `.port` is its `y`.
inline Diagram sketch(const std::string& lines, Fields simulation = {}, Fields parameters = {})
{
    Diagram diagram{std::move(parameters), std::move(simulation)};
    std::istringstream in(lines);
    for (std::string line; std::getline(in, line);) {
        const std::size_t arrow = line.rfind("<-");
        std::istringstream head(line.substr(0, arrow));
        Block block;
        if (!(head >> block.name >> block.type))
            continue;
        if (std::string params; std::getline(head >> std::ws, params))
            block.params = *parseJson(params).fields();
        std::istringstream sources(arrow == std::string::npos ? "" : line.substr(arrow + 2));
        std::size_t input = 0;
        for (std::string source; sources >> source; ++input) {
            const std::size_t sign = source.find('=');
            const std::string from = source.substr(sign + 1);
            const std::size_t dot = from.find('.');
            const std::string port =
                sign != std::string::npos
                    ? source.substr(0, sign)
                    : portsOf({block, standardBlocks().typeOf(block), {diagram.parameters, {}}}).inputs.at(input);
            diagram.wires.push_back(
                {{from.substr(0, dot), dot == std::string::npos ? "y" : from.substr(dot + 1)}, {block.name, port}});
        }
        diagram.blocks.push_back(block);
    }
    return diagram;
}

inline RunResult run(const Diagram& diagram, std::int64_t samples = 1001)
{
    return runDiagram(diagram, {.samples = samples}, standardBlocks());
}

/// The largest difference between a column and `exact(t)`; infinite if either is not a number.
template <class Exact>
double worstError(const Table& table, std::size_t column, Exact exact)
{
    double worst = table.time.empty() ? INFINITY : 0;
    for (std::size_t row = 0; row < table.time.size(); ++row) {
        const double error = std::abs(table.columns.at(column).values[row] - exact(table.time[row]));
        worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }
    return worst;
}

/// The message of the Error that `work` throws, or else an empty one.
template <class Work>
std::string messageOf(Work work)
{
    try {
        work();
    } catch (const Error& error) {
        return error.what();
    }
    return {};
}

} // namespace understudy::testing
