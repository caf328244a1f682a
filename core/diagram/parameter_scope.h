#pragma once

#include "core/diagram/value.h"
#include "core/expr/expr.h"

#include <filesystem>
#include <map>

namespace understudy {

/// The parameters that one diagram's blocks see, worked out in any order, and the folder that its paths start from.
class ParameterScope {
public:
    using Values = std::map<std::string, Expr, std::less<>>;

    /// `given` take the place of the definitions of the same name. Throws Error for a cycle or a bad expression.
    ParameterScope(const Fields& parameters, std::filesystem::path folder, Values given = {});

    const Values& values() const { return m_values; }
    const std::filesystem::path& folder() const { return m_folder; }

    /// Throws Error if there is no such parameter. The message may suggest one of `others`.
    Expr lookUp(std::string_view name, const Values& others = {}) const;

    /// A number, or an expression over the parameters. Throws Error unless it is finite.
    Expr evaluate(const Value& value) const;
    /// The same as a plain number. A tunable parameter that it uses becomes structural.
    double number(const Value& value) const;

private:
    Values m_values;
    std::filesystem::path m_folder;
};

} // namespace understudy
