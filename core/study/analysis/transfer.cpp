#include "core/study/analysis/transfer.h"

#include <cmath>
#include <map>

namespace understudy {
namespace {

using Kind = Quantity::Kind;

/// What its equation multiplies a quantity by, in the Laplace domain.
std::complex<double> factorOf(const Quantity& quantity, std::complex<double> s)
{
    return quantity.kind == Kind::State ? s : std::exp(s * quantity.seconds);
}

} // namespace

Transfer::Transfer(const Slopes& slopes)
    : m_slopes(slopes), m_inputs(slopes.ofKind(Kind::Input)),
      m_outputs(slopes.ofKind(Kind::Output)), m_pattern{2 * static_cast<int>(slopes.quantities.size()), {0}}
{
    std::vector<std::map<int, double>> columns(m_pattern.size);
    for (int i = 0; i < m_pattern.size; ++i)
        columns[i] = {{i, 0}, {i ^ 1, 0}};
    for (const auto& [row, column, value] : slopes.entries) {
        for (const int part : {0, 1})
            columns[2 * column + part][2 * row + part] = -value;
    }
    for (const auto& column : columns) {
        for (const auto& [row, value] : column) {
            m_pattern.rows.push_back(row);
            m_constantPart.push_back(value);
        }
        m_pattern.columnStart.push_back(static_cast<int>(m_pattern.rows.size()));
    }
    m_diagonal = diagonalEntries(m_pattern);
    m_solver = makeLinearSolver(LinearMethod::SparseGauss, m_pattern);
}

std::vector<std::complex<double>> Transfer::at(std::complex<double> s)
{
    std::vector<double> values = m_constantPart;
    for (std::size_t i = 0; i < m_slopes.quantities.size(); ++i) {
        const std::complex<double> factor = factorOf(m_slopes.quantities[i], s);
        const int real = m_diagonal[2 * i];
        const int imaginary = m_diagonal[2 * i + 1];
        values[real] += factor.real();
        values[imaginary] += factor.real();
        values[real + 1] = factor.imag();
        values[imaginary - 1] = -factor.imag();
    }
    std::vector<std::complex<double>> gains(m_outputs.size() * m_inputs.size(), NAN);
    if (!m_solver->factor(values.data()))
        return gains;
    for (std::size_t input = 0; input < m_inputs.size(); ++input) {
        std::vector<std::complex<double>> z(m_slopes.quantities.size());
        z[m_inputs[input]] = 1;
        m_solver->solve(reinterpret_cast<double*>(z.data()));
        for (std::size_t output = 0; output < m_outputs.size(); ++output)
            gains[output * m_inputs.size() + input] = z[m_outputs[output]];
    }
    return gains;
}

} // namespace understudy
