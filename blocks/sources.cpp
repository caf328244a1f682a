#include "blocks/library.h"
#include "core/base/text.h"
#include "core/compile/block_builder.h"

#include <cmath>

namespace understudy {
namespace {

void pulse(BlockBuilder& b)
{
    const Expr period = b.param("period");
    const Expr duty = b.param("duty");
    b.require(period > 0, "period must be greater than 0");
    b.require(duty >= 0 && duty <= 1, "duty must be from 0 to 1");
    const Expr delay = b.param("delay");
    // Each edge is compared as a time, so that a pulse far shorter than its period keeps its width.
    const Expr begun = delay + period * floor(max(b.time() - delay, 0) / period);
    const Expr isHigh = b.time() >= delay && (duty >= 1 || (duty > 0 && b.time() < begun + duty * period));
    b.output("y", select(isHigh, b.param("high"), b.param("low")));
}

/// One line of a stream of symbols: it starts at the first level, and each later change begins at k·`symbolTime`.
Expr streamLine(BlockBuilder& b, const std::vector<bool>& bits, const std::string& symbolTime)
{
    const double period = b.number(symbolTime);
    const double rise = b.number("rise");
    b.require(period > 0, symbolTime + " must be greater than 0");
    b.require(rise >= 0 && rise <= period, "rise must be from 0 to " + symbolTime);
    std::vector<double> edges;
    std::vector<double> origins{0};
    std::vector<double> levels{bits[0] ? 1.0 : 0.0};
    std::vector<double> slopes{0};
    const auto addPiece = [&](double time, bool level, double slope) {
        edges.push_back(edges.empty() ? time : std::max(time, edges.back()));
        origins.push_back(time);
        levels.push_back(level ? 1 : 0);
        slopes.push_back(slope);
    };
    for (std::size_t k = 1; k < bits.size(); ++k) {
        if (bits[k] == bits[k - 1])
            continue;
        const double time = static_cast<double>(k) * period;
        if (rise > 0)
            addPiece(time, bits[k - 1], (bits[k] ? 1 : -1) / rise);
        addPiece(time + rise, bits[k], 0);
    }
    const Expr piece = countReached(edges, b.time());
    const Expr low = b.param("low");
    const Expr high = b.param("high");
    const Expr level = select(element(levels, piece), high, low);
    return rise == 0 ? level : level + (high - low) * element(slopes, piece) * (b.time() - element(origins, piece));
}

void bitStream(BlockBuilder& b)
{
    std::vector<bool> bits;
    const std::string text = b.text("bits");
    for (const char c : text) {
        if (c == '0' || c == '1')
            bits.push_back(c == '1');
        else if (c != ' ' && c != '_')
            throw Error("bits: " + inQuotes(text) + " may hold only 0 and 1");
    }
    b.require(!bits.empty(), "bits must not be empty");
    b.output("y", streamLine(b, bits, "bit_time"));
}

int codeWidth(const BlockParams& params)
{
    return params.integer("width", 1, 52);
}

void codeStream(BlockBuilder& b)
{
    const int width = codeWidth(b);
    const std::vector<double> codes = b.numbers("codes");
    b.require(!codes.empty(), "codes must not be empty");
    for (const double code : codes) {
        if (code < 0 || code != std::floor(code) || code >= std::ldexp(1, width))
            throw Error("codes: " + exactText(code) + " is no whole number that fits in " + std::to_string(width) +
                        " bits");
    }
    for (int bit = 0; bit < width; ++bit) {
        std::vector<bool> bits;
        bits.reserve(codes.size());
        for (const double code : codes)
            bits.push_back((static_cast<std::uint64_t>(code) >> bit & 1) != 0);
        b.output(b.ports().outputs[bit], streamLine(b, bits, "code_time"));
    }
}

} // namespace

std::vector<BlockType> sourceBlocks()
{
    const auto outputOnly = fixedPorts({}, {"y"});
    const ParamSpec low{"low", 0, "Level of a 0"};
    const ParamSpec high{"high", 1, "Level of a 1"};
    const ParamSpec rise{"rise", 0, "Length of each edge", ParamKind::Number, "s"};
    return {
        {.name = "Constant",
         .summary = "y = value. A list gives one channel for each entry.",
         .symbol = "{value}",
         .params = {{"value", 1, "The output"}},
         .ports = outputOnly,
         .equations = [](BlockBuilder& b) { b.output("y", b.param("value")); }},
        {.name = "Clock",
         .summary = "y = t, the simulation time.",
         .symbol = "t",
         .ports = outputOnly,
         .equations = [](BlockBuilder& b) { b.output("y", b.time()); }},
        {.name = "Step",
         .summary = "Jumps from one level to another at a given time.",
         .params = {{"time", 1, "Time of the jump", ParamKind::Number, "s"},
                    {"before", 0, "Level before it"},
                    {"after", 1, "Level from then on"}},
         .ports = outputOnly,
         .equations =
             [](BlockBuilder& b) {
                 b.output("y", select(b.time() < b.param("time"), b.param("before"), b.param("after")));
             }},
        {.name = "Ramp",
         .summary = "0 until a given time, then slope·(t − time).",
         .params = {{"slope", 1, "Rise in one second", ParamKind::Number, "1/s"},
                    {"time", 0, "When it begins", ParamKind::Number, "s"}},
         .ports = outputOnly,
         .equations = [](BlockBuilder& b) { b.output("y", b.param("slope") * max(b.time() - b.param("time"), 0)); }},
        {.name = "Pulse",
         .summary = "A square wave. It is low until the delay, and each period then starts high.",
         .params = {{"low", 0, "Level between pulses"},
                    {"high", 1, "Level during a pulse"},
                    {"period", 1, "Time from one pulse to the next", ParamKind::Number, "s"},
                    {"duty", 0.5, "Share of the period that is high"},
                    {"delay", 0, "Time of the first pulse", ParamKind::Number, "s"}},
         .ports = outputOnly,
         .equations = pulse},
        {.name = "BitStream",
         .summary = "Sends bits one after another, with linear edges, and holds the last.",
         .symbol = "{bits}",
         .params = {{"bits", "101", "Zeros and ones, first to last", ParamKind::Text},
                    {"bit_time", 1, "Length of a bit", ParamKind::Number, "s"},
                    low,
                    high,
                    rise},
         .channels = Channels::Single,
         .ports = outputOnly,
         .equations = bitStream},
        {.name = "CodeStream",
         .summary = "Sends words one after another on parallel lines; b0 is the least significant.",
         .symbol = "codes",
         .params = {{.name = "codes",
                     .help = "The words, as whole numbers",
                     .kind = ParamKind::Numbers,
                     .example = Value::List{0, 5, 10, 15}},
                    {"width", 8, "Bits in a word", ParamKind::Integer},
                    {"code_time", 1, "Length of a word", ParamKind::Number, "s"},
                    low,
                    high,
                    rise},
         .channels = Channels::Single,
         .ports =
             [](const BlockParams& params) {
                 return Ports{{}, numberedPorts("b", codeWidth(params), 0)};
             },
         .equations = codeStream},
    };
}

} // namespace understudy
