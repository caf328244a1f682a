#include "core/compile/newton_step.h"

namespace understudy {

std::vector<NodeId> newtonStep(Graph& graph, const LoopEquations& equations)
{
    const SparsePattern& pattern = equations.loop.pattern;
    const int size = pattern.size;
    // The residual is column `size`.
    std::vector<std::map<int, NodeId>> rows(size);
    for (int column = 0; column < size; ++column) {
        rows[column][size] = equations.residuals[column];
        for (int entry = pattern.columnStart[column]; entry < pattern.columnStart[column + 1]; ++entry)
            rows[pattern.rows[entry]][column] = equations.jacobian[entry];
    }

    std::vector<NodeId> outputs(2 * rows.size());
    int budget = 1000 + 4 * static_cast<int>(pattern.rows.size());
    for (int i = 0; i < size; ++i) {
        std::map<int, NodeId>& row = rows[i];
        for (; row.begin()->first < i; row.erase(row.begin())) {
            const auto [k, multiple] = *row.begin();
            for (const auto& [column, value] : rows[k]) {
                NodeId& entry = row.try_emplace(column, graph.constant(0)).first->second;
                entry = graph.make(Op::Sub, entry, graph.make(Op::Mul, multiple, value));
            }
            if ((budget -= static_cast<int>(rows[k].size())) < 0)
                return {};
        }
        outputs[size + i] = graph.make(Op::Div, graph.constant(1), row.begin()->second);
        row.erase(row.begin());
        for (auto& entry : row)
            entry.second = graph.make(Op::Mul, entry.second, outputs[size + i]);
    }
    for (int i = size - 1; i >= 0; --i) {
        outputs[i] = rows[i].extract(size).mapped();
        for (auto entry = rows[i].rbegin(); entry != rows[i].rend(); ++entry)
            outputs[i] = graph.make(Op::Sub, outputs[i], graph.make(Op::Mul, entry->second, outputs[entry->first]));
    }
    return outputs;
}

} // namespace understudy
