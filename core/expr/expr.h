#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace understudy {

class Graph;
using NodeId = std::int32_t;

/// A scalar expression: a cheap handle to a node of a Graph. A plain number converts to one.
class Expr {
public:
    Expr(double number = 0) : m_number(number) {}
    Expr(Graph& graph, NodeId id) : m_graph(&graph), m_id(id) {}

    /// Null for a plain number.
    Graph* graph() const { return m_graph; }
    NodeId idIn(Graph& graph) const;
    /// The value, if it depends on nothing.
    std::optional<double> constant() const;

private:
    Graph* m_graph = nullptr;
    NodeId m_id = -1;
    double m_number = 0;
};

/// The value of a constant or a parameter. A tunable parameter that it uses becomes structural.
double frozen(Expr a);

Expr operator+(Expr a, Expr b);
Expr operator-(Expr a, Expr b);
Expr operator*(Expr a, Expr b);
Expr operator/(Expr a, Expr b);
Expr operator-(Expr a);
Expr pow(Expr base, Expr exponent);
Expr sqrt(Expr a);
Expr exp(Expr a);
Expr log(Expr a);
Expr log10(Expr a);
Expr sin(Expr a);
Expr cos(Expr a);
Expr tan(Expr a);
Expr asin(Expr a);
Expr acos(Expr a);
Expr atan(Expr a);
Expr atan2(Expr y, Expr x);
Expr sinh(Expr a);
Expr cosh(Expr a);
Expr tanh(Expr a);

// Each jump or corner of the following is an event, which the driver locates. Conditions are 1 or 0.
Expr operator<(Expr a, Expr b);
Expr operator<=(Expr a, Expr b);
Expr operator>(Expr a, Expr b);
Expr operator>=(Expr a, Expr b);
Expr equal(Expr a, Expr b);
/// Whether any signal is other than 0, as a condition.
Expr isTrue(Expr a);
Expr min(Expr a, Expr b);
Expr max(Expr a, Expr b);
Expr clamp(Expr a, Expr low, Expr high);
Expr abs(Expr a);
Expr sign(Expr a);
Expr floor(Expr a);
/// Takes the divisor's sign.
Expr mod(Expr a, Expr divisor);

// These take conditions, not arbitrary signals.
Expr operator!(Expr condition);
Expr operator&&(Expr a, Expr b);
Expr operator||(Expr a, Expr b);
Expr select(Expr condition, Expr whenTrue, Expr whenFalse);

/// A clamp whose corners are no events, for where they are too slight to matter.
Expr quietClamp(Expr a, Expr low, Expr high);

/// Uniform on (0, 1), and a function of its operands alone. They must not change between events.
Expr random(Expr position, Expr seed);

/// How many of the ascending `edges` are at most `a`. Each change is an event.
Expr countReached(std::span<const double> edges, Expr a);
/// values[index], with the index held within the list.
Expr element(std::span<const double> values, Expr index);

/// A constant matrix, given by rows, times a vector.
std::vector<Expr> multiply(const std::vector<std::vector<double>>& matrix, const std::vector<Expr>& vector);

} // namespace understudy
