#pragma once

#include "core/diagram/diagram.h"
#include "core/surrogate/fit/random.h"

namespace understudy::specimens {

using Signal = PortName;
using Matrix = std::vector<std::vector<double>>;

/// A part of a formula's text.
struct Piece {
    Piece(const char* piece) : text(piece) {}
    Piece(std::string piece) : text(std::move(piece)) {}
    Piece(double number);
    std::string text;
};

/// The pieces come in braces, so that random numbers among them are drawn in their order on every compiler.
std::string formula(std::initializer_list<Piece> pieces);
/// `x7` for the stem `x`.
std::string numbered(const std::string& stem, int number);
Value valueOf(const std::vector<double>& numbers);
Value valueOf(const Matrix& rows);

/// The states of an Equations block.
class States {
public:
    void add(const std::string& name, double initial, const std::string& rate);
    /// The state `name`, and its speed, whose name has a `v` in front.
    void addMoving(const std::string& name, double position, double speed, const std::string& acceleration);
    /// With the input `u`, if it `isDriven`, and the output `y`.
    Fields params(const std::string& output, bool isDriven) const;

private:
    Value::List m_states;
};

/// A specimen in the making. It is random, but its size and tolerance are given, so that few specimens span a range.
class Draft : public Random {
public:
    /// `bigness` and `tightness` are from 0 to 1.
    Draft(Random random, double bigness, double tightness);

    /// Between the two, on a logarithmic scale, as far as its bigness says.
    int size(int least, int most) const;
    int pick(int count) { return static_cast<int>(below(count)); }

    /// Adds a block, and gives its output `y`. Inputs go to `u`, or to `u1`, `u2`… if there are several.
    Signal add(const std::string& type, Fields params = {}, const std::vector<Signal>& inputs = {});
    void feed(const Signal& block, const std::string& port, const Signal& from);
    void set(const Signal& block, const std::string& param, Value value);
    Signal constant(double value) { return add("Constant", {{"value", value}}); }
    Signal gain(double factor, const Signal& u) { return add("Gain", {{"k", factor}}, {u}); }
    Signal sum(const std::string& signs, const std::vector<Signal>& terms);
    /// Goes to and fro between two levels, in about that period.
    Signal smoothWave(double low, double high, double period);
    /// The same, but it may have corners or jumps.
    Signal anyWave(double low, double high, double period);
    void observe(const Signal& signal) { add("Outport", {}, {signal}); }

    /// A matrix of which about that share is filled, and at least one entry in each row.
    Matrix scattered(int rows, int columns, double density);
    /// From 1 % to 100 %, and most often about a dozen entries in a row of that many columns.
    double anyDensity(int columns);
    /// A square one, in which the magnitudes in each row add up to `strength`.
    Matrix coupling(int size, double density, double strength);
    /// A StateSpace with one input and one output. Its states decay at rates from 1 to `fastest`, and are coupled.
    Fields stableSystem(int states, double density, double fastest);

    /// Runs it for `span`, or up to three times as long or short at loose or tight tolerances, to even out the cost.
    void runFor(double span);
    Diagram take() { return std::move(m_diagram); }

private:
    Diagram m_diagram;
    double m_bigness;
    double m_tightness;
};

/// Draws one kind of specimen.
using Recipe = void (*)(Draft&);

std::vector<Recipe> driveRecipes();
std::vector<Recipe> networkRecipes();
std::vector<Recipe> mechanicalRecipes();
std::vector<Recipe> thermalRecipes();
std::vector<Recipe> chemicalRecipes();
std::vector<Recipe> controlRecipes();

} // namespace understudy::specimens
