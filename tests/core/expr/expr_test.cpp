#include "core/expr/derivative.h"
#include "core/expr/native_code.h"
#include "core/expr/parser.h"
#include "core/expr/tape_builder.h"
#include "tests/support/diagrams.h"

#include <QTest>

#include <bit>
#include <random>

using namespace understudy;

namespace {

constexpr int states = 6;

double parsed(const std::string& text)
{
    return frozen(parseExpression(text, [](std::string_view) -> Expr { throw Error("unknown name"); }));
}

/// Expressions that share parts far back, so that many values are alive at once.
std::vector<NodeId> randomExpressions(Graph& graph, std::mt19937& random, const std::vector<Op>& ops, int size)
{
    std::vector<NodeId> nodes{graph.leaf(Op::Time, 0), graph.leaf(Op::Slot, 1, Variability::Discrete)};
    for (int i = 0; i < states; ++i)
        nodes.push_back(graph.leaf(Op::State, i));
    std::uniform_real_distribution<double> number(-2, 2);
    const auto pick = [&] {
        return random() % 8 == 0 ? graph.constant(number(random)) : nodes[random() % nodes.size()];
    };
    const int list = graph.addList(std::vector<double>{-1, 0, 0.5, 2});
    for (int i = 0; i < size; ++i) {
        const Op op = ops[random() % ops.size()];
        const std::array operands{pick(), pick(), pick()};
        const bool isLookUp = op == Op::Count || op == Op::Element;
        nodes.push_back(graph.make(op, operands[0], op >= Op::Add && !isLookUp ? operands[1] : noNode,
                                   op == Op::Select ? operands[2] : noNode, isLookUp ? list : 0));
    }
    std::ranges::shuffle(nodes, random);
    nodes.resize(nodes.size() / 2);
    return nodes;
}

/// `point` holds the states, then the time.
std::vector<double> evaluate(const Tape& tape, const std::vector<double>& point)
{
    std::vector<double> kept{0, 0.75};
    std::vector<double> outputs(tape.outputs);
    Routine(tape, kept.data(), nullptr)(point.back(), point.data(), outputs.data());
    return outputs;
}

std::vector<double> randomPoint(std::mt19937& random)
{
    std::vector<double> point(states + 1);
    std::ranges::generate(point, [&] { return std::uniform_real_distribution<double>(-1, 1)(random); });
    return point;
}

std::vector<Op> opsFrom(Op first, Op last)
{
    std::vector<Op> ops;
    for (auto op = static_cast<int>(first); op <= static_cast<int>(last); ++op)
        ops.push_back(static_cast<Op>(op));
    return ops;
}

} // namespace

class ExprTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void readsAsDocumented()
    {
        const std::vector<std::pair<std::string, double>> cases{
            {"-3^2", -9},        {"2^3^2", 512},
            {"2^-1", 0.5},       {"8/4/2", 1},
            {"1 + 2 > 2", 1},    {"1 != 1", 0},
            {"2 <= 2", 1},       {"mod(-1, 3)", 2},
            {"mod(1, -3)", -2},  {"sign(0)", 0},
            {"floor(-0.5)", -1}, {"150p", 150e-12},
            {"2.2u", 2.2e-6},    {"1meg", 1e6},
            {"3m", 3e-3},        {"1e3k", 1e6},
            {"2G", 2e9},         {" .5\t", 0.5},
            {"max(1, 3, 2)", 3}, {"if(0, sqrt(-1), 4)", 4},
            {"if(-2, 1, 0)", 1}, {"atan2(-1, -1)", std::atan2(-1, -1)}};
        for (const auto& [text, value] : cases)
            QVERIFY2(std::abs(parsed(text) - value) <= 1e-15 * std::abs(value), text.c_str());
        QVERIFY(std::isnan(parsed("max(0, sqrt(-1))")));
    }

    void saysWhatIsWrong()
    {
        const std::vector<std::pair<std::string, std::string>> cases{{"1M", "ambiguous"},
                                                                     {"2x", "unknown suffix"},
                                                                     {"1,5", "comma"},
                                                                     {"2**3", "^"},
                                                                     {"(1", "expected \")\""},
                                                                     {"", "expected a number"},
                                                                     {"sine(1)", "sine"},
                                                                     {"1e999", "out of range"},
                                                                     {"1 2", "character 3"},
                                                                     {std::string(100'000, '('), "nested"},
                                                                     {std::string(100'000, '-'), "nested"}};
        for (const auto& entry : cases) {
            const std::string message = testing::messageOf([&] { parsed(entry.first); });
            QVERIFY2(message.find(entry.second) != std::string::npos, message.c_str());
        }
    }

    void powersBecomeTheSameProducts()
    {
        for (int quarters = -36; quarters <= 36; ++quarters) {
            Graph graph;
            const NodeId power = graph.make(Op::Pow, graph.leaf(Op::State, 0), graph.constant(quarters / 4.0));
            const double value = evaluate(TapeBuilder(graph).build({&power, 1}), {1.7, 0})[0];
            QVERIFY(std::abs(value / std::pow(1.7, quarters / 4.0) - 1) < 1e-14);
        }
    }

    void nativeCodeGivesTheInterpretersBits()
    {
        // Without calls the registers fill up; with them they are saved.
        const std::vector<Op> inlined{Op::Add,    Op::Sub,  Op::Mul, Op::Min, Op::Max,
                                      Op::Select, Op::Less, Op::Neg, Op::Abs};
        for (unsigned seed = 0; seed < 400; ++seed) {
            std::mt19937 random(seed);
            Graph graph;
            const auto roots = randomExpressions(graph, random, seed % 2 == 0 ? inlined : opsFrom(Op::Neg, Op::Element),
                                                 5 + static_cast<int>(seed));
            const Tape interpreted = TapeBuilder(graph).build(roots);
            Tape native = interpreted;
            compileToNative(std::array{&native});
            if (native.entry == interpret)
                QSKIP("This processor gets no native code.");
            for (int repeat = 0; repeat < 5; ++repeat) {
                const std::vector<double> point = randomPoint(random);
                const auto same = [](double a, double b) {
                    return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
                           (std::isnan(a) && std::isnan(b));
                };
                QVERIFY2(std::ranges::equal(evaluate(interpreted, point), evaluate(native, point), same),
                         qPrintable(QString::number(seed)));
            }
        }
    }

    void derivativesMatchDifferences()
    {
        int compared = 0;
        for (unsigned seed = 0; seed < 2000; ++seed) {
            std::mt19937 random(seed);
            Graph graph;
            const auto roots = randomExpressions(graph, random, opsFrom(Op::Neg, Op::Select), 20);
            const auto rows = gradients(graph, roots, 0, states).value_or(std::vector<Gradient>());
            const Tape values = TapeBuilder(graph).build(roots);
            const std::vector<double> point = randomPoint(random);
            for (int variable = 0; variable <= states; ++variable) {
                std::vector<NodeId> slopes;
                for (const Gradient& row : rows) {
                    const auto entry = std::ranges::find(row, variable, &Gradient::value_type::first);
                    slopes.push_back(entry == row.end() ? graph.constant(0) : entry->second);
                }
                const auto difference = [&](std::size_t row, double step) {
                    std::vector<double> above = point;
                    std::vector<double> below = point;
                    above[variable] += step;
                    below[variable] -= step;
                    return (evaluate(values, above)[row] - evaluate(values, below)[row]) / (2 * step);
                };
                const std::vector<double> exact = evaluate(TapeBuilder(graph).build(slopes), point);
                for (std::size_t row = 0; row < roots.size(); ++row) {
                    // Near a pole or a jump the differences do not agree among themselves.
                    const double fine = difference(row, 1e-6);
                    if (!std::isfinite(exact[row]) || !(std::abs(fine - difference(row, 1e-5)) < 1e-6))
                        continue;
                    QVERIFY2(std::abs(exact[row] - fine) < 1e-5, qPrintable(QString::number(seed)));
                    compared += exact[row] != 0 ? 1 : 0;
                }
            }
        }
        QVERIFY(compared > 3000);
    }
};

QTEST_APPLESS_MAIN(ExprTest)
#include "expr_test.moc"
