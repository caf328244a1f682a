#include "blocks/common_params.h"
#include "blocks/library.h"

namespace understudy {
namespace {

void compare(BlockBuilder& b)
{
    const Expr left = b.input(b.ports().inputs[0]);
    const Expr right = b.has("value") ? b.param("value") : b.input("u2");
    const std::string op = b.text("operator");
    const Expr below = op == "<" || op == ">=" || op == "==" || op == "!=" ? left < right : 0;
    const Expr above = op == "<" || op == ">=" ? 0 : left > right;
    b.output("y", op == ">=" || op == "<=" || op == "==" ? !(below || above) : below || above);
}

void logic(BlockBuilder& b)
{
    const std::string op = b.text("operator");
    const std::vector<std::string>& ports = b.ports().inputs;
    Expr y = isTrue(b.input(ports[0]));
    for (std::size_t k = 1; k < ports.size(); ++k) {
        const Expr u = isTrue(b.input(ports[k]));
        y = op.starts_with('x') ? select(u, !y, y) : op.ends_with("and") ? y && u : y || u;
    }
    b.output("y", op.find('n') == 0 || op == "xnor" ? !y : y);
}

void edgeDetector(BlockBuilder& b)
{
    b.require(b.param("width") > 0, "width must be greater than 0");
    b.output("y", b.time() < b.sample(b.edge(b.input("u")), b.time() + b.param("width"), b.startTime()));
}

/// A value that `next` works out from the one before the instant. It breaks algebraic loops, so it may be fed back.
Expr registered(BlockBuilder& b, Expr initial, const std::function<Expr(Expr)>& next)
{
    const Variable old = b.memory(initial);
    const Variable now = b.memory(initial);
    b.latch(now, next(old.value));
    b.remember(old, now.value);
    return now.value;
}

Ports flipFlopPorts(const BlockParams& params)
{
    const std::string kind = params.text("kind");
    return {kind == "SR"  ? std::vector<std::string>{"s", "r"}
            : kind == "D" ? std::vector<std::string>{"d", "clock"}
            : kind == "T" ? std::vector<std::string>{"t", "clock"}
                          : std::vector<std::string>{"j", "clock", "k"},
            {"q", "not_q"}};
}

void flipFlop(BlockBuilder& b)
{
    const std::string kind = b.text("kind");
    const Expr initial = b.flag("starts_on") ? 1 : 0;
    const auto wasHigh = [&](const char* port) { return b.before(b.input(port) > 0); };
    const auto clocked = [&](Expr old) {
        const Expr next = kind == "D"   ? wasHigh("d")
                          : kind == "T" ? select(wasHigh("t"), !old, old)
                                        : select(old, !wasHigh("k"), wasHigh("j"));
        return select(b.edge(b.input("clock")), next, old);
    };
    Expr q;
    if (kind == "SR") {
        const Variable state = b.memory(initial);
        b.latch(state, b.input("r") <= 0 && (b.input("s") > 0 || state.value));
        q = state.value;
    } else {
        q = registered(b, initial, clocked);
    }
    b.output("q", q);
    b.output("not_q", !q);
}

void counter(BlockBuilder& b)
{
    const Expr initial = b.param("initial");
    if (b.has("modulus"))
        b.require(b.param("modulus") > 0, "modulus must be greater than 0");
    b.output("y", registered(b, initial, [&](Expr old) {
                 const Expr raised = old + b.param("step");
                 const Expr count =
                     select(b.edge(b.input("u")), b.has("modulus") ? mod(raised, b.param("modulus")) : raised, old);
                 if (!b.flag("reset"))
                     return count;
                 // A reset that the count itself causes ends within the instant, which rises() outlasts.
                 const Expr resets = b.input("reset") > 0;
                 return select(resets || b.rises(resets), initial, count);
             }));
}

} // namespace

std::vector<BlockType> logicBlocks()
{
    return {
        {.name = "Compare",
         .summary =
             "1 while the comparison of u1 with u2 holds, and 0 otherwise. Given a value, it compares u with that.",
         .symbol = "{operator} {value}",
         .params = {choiceParam("operator", "The comparison", {">", ">=", "<", "<=", "==", "!="}),
                    {"value", {}, "A constant in place of the second input"}},
         .ports =
             [](const BlockParams& params) {
                 return Ports{oneOrNumbered("u", params.has("value") ? 1 : 2), {"y"}};
             },
         .equations = compare},
        {.name = "Logic",
         .summary = "A logic gate, which gives 1 or 0. Any input other than 0 is true.",
         .symbol = "{operator}",
         .params = {choiceParam("operator", "The gate; not has one input",
                                {"and", "or", "xor", "nand", "nor", "xnor", "not"}),
                    inputsParam(2)},
         .ports =
             [](const BlockParams& params) {
                 return Ports{params.text("operator") == "not" ? oneOrNumbered("u", 1) : countedInputs(params), {"y"}};
             },
         .equations = logic},
        {.name = "EdgeDetector",
         .summary = "1 for a set time after each edge of u, and 0 otherwise.",
         .params = {edgeParam(),
                    {"width", 0.01, "Length of the pulse; a new edge starts it again", ParamKind::Number, "s"}},
         .equations = edgeDetector},
        {.name = "FlipFlop",
         .summary = "Stores a bit; an input above 0 is high. SR acts at once, and r wins. D, JK and T act at each edge "
                    "of the clock, on their inputs from just before it.",
         .symbol = "{kind}",
         .params = {choiceParam("kind", "Its inputs are s, r; d, clock; j, clock, k; or t, clock",
                                {"SR", "D", "JK", "T"}),
                    edgeParam(),
                    {"starts_on", false, "Whether q is 1 at the start", ParamKind::Flag}},
         .ports = flipFlopPorts,
         .equations = flipFlop},
        {.name = "Counter",
         .summary = "Counts the edges of u.",
         .symbol = "1 2 3",
         .params = {edgeParam(),
                    {"initial", 0, "The count at the start"},
                    {"step", 1, "What each edge adds"},
                    {"modulus", {}, "Where the count wraps round to 0, if anywhere"},
                    {"reset", false, "Hold the initial count while the input reset is above 0", ParamKind::Flag}},
         .ports =
             [](const BlockParams& params) {
                 return params.flag("reset") ? Ports{{"u", "reset"}, {"y"}} : Ports{{"u"}, {"y"}};
             },
         .equations = counter},
    };
}

} // namespace understudy
