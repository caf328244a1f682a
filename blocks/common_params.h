#pragma once

#include "core/compile/block_builder.h"

#include <cmath>

namespace understudy {

/// The first of the choices is the default.
inline ParamSpec choiceParam(const std::string& name, const std::string& help, const std::vector<std::string>& choices)
{
    return {name, choices.front(), help, ParamKind::Choice, "", choices};
}

/// A list of numbers without a default.
inline ParamSpec listParam(const std::string& name, const std::string& help, const Value::List& example)
{
    return {.name = name, .help = help, .kind = ParamKind::Numbers, .example = example};
}

/// For BlockBuilder::edge().
inline ParamSpec edgeParam()
{
    return choiceParam("edge", "Which way the signal passes 0", {"rising", "falling", "either"});
}

inline ParamSpec periodParam()
{
    return {"period", 1, "Time between ticks", ParamKind::Number, "s"};
}

inline ParamSpec inputsParam(int count)
{
    return {"inputs", count, "How many inputs", ParamKind::Integer};
}

inline std::vector<std::string> countedInputs(const BlockParams& params)
{
    return oneOrNumbered("u", params.integer("inputs", 1, 1000));
}

inline Ports countedInputsToY(const BlockParams& params)
{
    return {countedInputs(params), {"y"}};
}

/// The optional parameters `min` and `max`. One that is not given is infinite.
struct Limits {
    Expr low;
    Expr high;

    explicit Limits(BlockBuilder& b)
        : low(b.has("min") ? b.param("min") : -INFINITY), high(b.has("max") ? b.param("max") : INFINITY)
    {
        b.require(low <= high, "min must not exceed max");
    }

    static ParamSpec minParam() { return {"min", {}, "Lower limit, if any"}; }
    static ParamSpec maxParam() { return {"max", {}, "Upper limit, if any"}; }
};

} // namespace understudy
