#include "core/study/selector/specimens/draft.h"

#include "core/base/text.h"

#include <algorithm>

namespace understudy::specimens {

Piece::Piece(double number) : text("(" + roundedText(number) + ")") {}

std::string formula(std::initializer_list<Piece> pieces)
{
    std::string text;
    for (const Piece& piece : pieces)
        text += piece.text;
    return text;
}

std::string numbered(const std::string& stem, int number)
{
    return stem + std::to_string(number);
}

Value valueOf(const std::vector<double>& numbers)
{
    return Value::List(numbers.begin(), numbers.end());
}

Value valueOf(const Matrix& rows)
{
    Value::List list;
    for (const std::vector<double>& row : rows)
        list.push_back(valueOf(row));
    return list;
}

void States::add(const std::string& name, double initial, const std::string& rate)
{
    m_states.emplace_back(Fields{{"name", name}, {"x0", initial}, {"der", rate}});
}

void States::addMoving(const std::string& name, double position, double speed, const std::string& acceleration)
{
    add(name, position, "v" + name);
    add("v" + name, speed, acceleration);
}

Fields States::params(const std::string& output, bool isDriven) const
{
    return {{"inputs", isDriven ? Value::List{"u"} : Value::List{}},
            {"states", m_states},
            {"outputs", Value::List{Fields{{"name", "y"}, {"value", output}}}}};
}

Draft::Draft(Random random, double bigness, double tightness)
    : Random(random), m_bigness(bigness), m_tightness(tightness)
{
    m_diagram.simulation.set("rtol", std::pow(10, -3 - std::floor(7 * tightness)));
}

int Draft::size(int least, int most) const
{
    return static_cast<int>(least * std::pow((most + 1.0) / least, m_bigness));
}

Signal Draft::add(const std::string& type, Fields params, const std::vector<Signal>& inputs)
{
    // Names of one length sort in the order of their making, which is then that of a loop's unknowns.
    Signal output{numbered(type, 1000 + static_cast<int>(m_diagram.blocks.size())), "y"};
    m_diagram.blocks.push_back({output.block, type, std::move(params)});
    for (int k = 0; k < std::ssize(inputs); ++k)
        feed(output, inputs.size() == 1 ? "u" : numbered("u", k + 1), inputs[k]);
    return output;
}

void Draft::feed(const Signal& block, const std::string& port, const Signal& from)
{
    m_diagram.wires.push_back({from, {block.block, port}});
}

void Draft::set(const Signal& block, const std::string& param, Value value)
{
    m_diagram.find(block.block)->params.set(param, std::move(value));
}

Signal Draft::sum(const std::string& signs, const std::vector<Signal>& terms)
{
    Signal total = add("Sum", {{"signs", signs}});
    for (int k = 0; k < std::ssize(terms); ++k)
        feed(total, numbered("u", k + 1), terms[k]);
    return total;
}

Signal Draft::smoothWave(double low, double high, double period)
{
    return add("Sine", {{"offset", (low + high) / 2},
                        {"amplitude", (high - low) / 2},
                        {"frequency", uniform(0.7, 1.4) / period},
                        {"phase", uniform(0, 6)}});
}

Signal Draft::anyWave(double low, double high, double period)
{
    if (chance(0.4))
        return smoothWave(low, high, period);
    period *= uniform(0.7, 1.4);
    if (chance(0.3))
        return add("Triangle",
                   {{"offset", (low + high) / 2}, {"amplitude", (high - low) / 2}, {"frequency", 1 / period}});
    return add("Pulse", {{"low", low},
                         {"high", high},
                         {"period", period},
                         {"duty", uniform(0.3, 0.7)},
                         {"delay", uniform(0, 0.3) * period}});
}

Matrix Draft::scattered(int rows, int columns, double density)
{
    Matrix matrix(rows, std::vector<double>(columns));
    const double spread = 1 / std::sqrt(1 + density * columns);
    for (std::vector<double>& row : matrix) {
        for (double& entry : row)
            entry = chance(density) ? spread * normal() : 0;
        if (std::ranges::count(row, 0.0) == columns)
            row[below(columns)] = spread;
    }
    return matrix;
}

double Draft::anyDensity(int columns)
{
    const double draw = uniform();
    return std::min(1.0, draw < 0.06 ? 0.01 : draw < 0.62 ? uniform(9, 15) / columns : logUniform(0.2, 1.3));
}

Matrix Draft::coupling(int size, double density, double strength)
{
    Matrix matrix = scattered(size, size, density);
    for (std::vector<double>& row : matrix) {
        double total = 0;
        for (const double entry : row)
            total += std::abs(entry);
        for (double& entry : row)
            entry *= strength / total;
    }
    return matrix;
}

Fields Draft::stableSystem(int states, double density, double fastest)
{
    // A skew coupling moves energy about, and the diagonal only takes it away.
    Matrix a = scattered(states, states, density);
    for (int i = 0; i < states; ++i) {
        for (int j = 0; j < i; ++j)
            a[j][i] = -(a[i][j] *= 3);
        a[i][i] = -logUniform(1, fastest);
    }
    return {{"A", valueOf(a)}, {"B", valueOf(scattered(states, 1, 1))}, {"C", valueOf(scattered(1, states, 1))}};
}

void Draft::runFor(double span)
{
    m_diagram.simulation.set("stop", span * std::pow(3, 1 - 2 * m_tightness));
}

} // namespace understudy::specimens
