#include "core/study/analysis/transfer.h"

#include "core/solve/linear_solver.h"

#include <cmath>
#include <map>
#include <span>

namespace understudy {
namespace {

using Kind = Quantity::Kind;

/// What its equation multiplies a quantity by, in the Laplace domain.
std::complex<double> factorOf(const Quantity& quantity, std::complex<double> s)
{
    return quantity.kind == Kind::State ? s : std::exp(s * quantity.seconds);
}

/// One sparse factorisation for each s.
class SparseTransfer final : public Transfer {
public:
    explicit SparseTransfer(const Slopes& slopes);
    std::vector<std::complex<double>> at(std::complex<double> s) override;

private:
    const Slopes& m_slopes;
    std::vector<int> m_inputs;
    std::vector<int> m_outputs;
    // The complex system as a real one, in which quantity i is the unknowns 2i and 2i + 1.
    SparsePattern m_pattern;
    std::vector<double> m_constantPart;
    std::vector<int> m_diagonal;
    std::unique_ptr<LinearSolver> m_solver;
};

SparseTransfer::SparseTransfer(const Slopes& slopes)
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

std::vector<std::complex<double>> SparseTransfer::at(std::complex<double> s)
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

/// Dense equations are brought to Hessenberg form once, after which each s takes n² operations (Laub 1981).
class DenseTransfer final : public Transfer {
public:
    DenseTransfer(const Slopes& slopes, const std::vector<int>& states)
        : m_state(slopes.quantities[states[0]]), m_form(hessenbergForm(slopes, states)), m_size(states.size()),
          m_rows(m_size, Row(m_form[0].size()))
    {
    }

    std::vector<std::complex<double>> at(std::complex<double> s) override
    {
        // Gauss elimination of [factor·I − A, B], in which each column has one entry below the diagonal.
        const std::size_t width = m_form[0].size();
        for (std::size_t i = 0; i < m_size; ++i) {
            for (std::size_t j = i > 0 ? i - 1 : 0; j < width; ++j)
                m_rows[i][j] = j < m_size ? -m_form[i][j] : m_form[i][j];
            m_rows[i][i] += factorOf(m_state, s);
            if (i == 0)
                continue;
            if (std::abs(m_rows[i][i - 1]) > std::abs(m_rows[i - 1][i - 1]))
                std::swap(m_rows[i], m_rows[i - 1]);
            eliminate(m_rows[i], i - 1);
        }
        // Eliminating the states from [−C, D] as well leaves the gains.
        std::vector<std::complex<double>> gains;
        for (const std::vector<double>& output : std::span(m_form).subspan(m_size)) {
            Row row(width);
            for (std::size_t j = 0; j < width; ++j)
                row[j] = j < m_size ? -output[j] : output[j];
            for (std::size_t i = 0; i < m_size; ++i)
                eliminate(row, i);
            gains.insert(gains.end(), row.begin() + static_cast<std::ptrdiff_t>(m_size), row.end());
        }
        return gains;
    }

private:
    using Row = std::vector<std::complex<double>>;

    void eliminate(Row& row, std::size_t pivot) const
    {
        const std::complex<double> ratio = row[pivot] / m_rows[pivot][pivot];
        for (std::size_t j = pivot + 1; j < row.size(); ++j)
            row[j] -= ratio * m_rows[pivot][j];
    }

    const Quantity& m_state;
    std::vector<std::vector<double>> m_form;
    std::size_t m_size;
    std::vector<Row> m_rows;
};

} // namespace

std::unique_ptr<Transfer> makeTransfer(const Slopes& slopes)
{
    const std::vector<int> memories = slopes.ofKind(Kind::Memory);
    const std::vector<int> states = memories.empty() ? slopes.ofKind(Kind::State) : memories;
    const bool isDense = states.size() > 50 && slopes.entries.size() > states.size() * states.size() / 4;
    if (isDense && slopes.ofKind(Kind::Delay).empty())
        return std::make_unique<DenseTransfer>(slopes, states);
    return std::make_unique<SparseTransfer>(slopes);
}

} // namespace understudy
