#pragma once

#include "core/base/error.h"
#include "core/diagram/block_type.h"
#include "core/diagram/parameter_scope.h"

namespace understudy {

/// Typed access to one block's parameters, with their defaults. A wrong or missing value throws Error, naming it.
class BlockParams {
public:
    /// All three outlive this object.
    BlockParams(const Block& block, const BlockType& type, const ParameterScope& scope)
        : m_block(block), m_type(type), m_scope(scope)
    {
    }

    const Block& block() const { return m_block; }
    const BlockType& type() const { return m_type; }
    const ParameterScope& scope() const { return m_scope; }

    /// Throws for a key that the type does not know, or a value of the wrong kind.
    void check() const;

    /// Whether it has a value, given or by default.
    bool has(std::string_view name) const;
    const Value& value(std::string_view name) const;

    /// A Number, or that channel of a list of them. Tunable parameters stay symbolic in it.
    Expr symbolic(std::string_view name, int channel = 0) const;

    // Numbers read here are structural: changing them compiles the diagram again. See BlockBuilder::param().
    double number(std::string_view name) const;
    int integer(std::string_view name, int least, int most) const;
    bool flag(std::string_view name) const;
    std::string text(std::string_view name) const;
    std::filesystem::path file(std::string_view name) const;
    std::vector<double> numbers(std::string_view name) const;
    /// Rows of equal length. A single number is a 1×1 matrix.
    std::vector<std::vector<double>> matrix(std::string_view name) const;
    std::vector<std::string> names(std::string_view name) const;

protected:
    /// Calls `read` on the parameter's value, and puts its name before the cause of any Error.
    template <class Read>
    auto reading(std::string_view name, Read read) const
    {
        const Value& given = value(name);
        try {
            return read(given);
        } catch (const Error& error) {
            throw Error(std::string(name) + ": " + error.cause());
        }
    }

private:
    const Block& m_block;
    const BlockType& m_type;
    const ParameterScope& m_scope;
};

/// Throws Error if the parameters that decide them are wrong.
Ports portsOf(const BlockParams& params);

/// The block's type and the values of its parameters, whatever their spelling, with the type's own additions.
/// A plain number's entry is its parameter's name and its exactText().
Identity identityOf(const BlockParams& params);

} // namespace understudy
