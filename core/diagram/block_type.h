#pragma once

#include "core/diagram/diagram.h"

#include <functional>
#include <map>

namespace understudy {

class BlockBuilder;
class BlockParams;

enum class ParamKind {
    Number,  ///< A number or an expression over the diagram's parameters.
    Integer, ///< The same, and whole.
    Flag,
    Text,
    Choice,  ///< One of `choices`.
    Formula, ///< An expression over the block's own signals too.
    File,
    Numbers, ///< A list of Number.
    Matrix,  ///< A list of rows.
    Names,   ///< A list of Text.
    Records, ///< Other JSON, which the block reads itself. A key named `file` in it holds a path.
};

struct ParamSpec {
    std::string name;
    Value defaultValue; ///< Null if there is none.
    std::string help;
    ParamKind kind = ParamKind::Number;
    std::string unit;
    std::vector<std::string> choices;
    /// What a new block starts with in the editor, where there is no default.
    Value example;
};

struct Ports {
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
};

/// What makes two blocks behave alike, as readable entries: a swap is refused, naming the entry that differs.
using Identity = std::map<std::string, std::string>;

/// How a block treats wires that carry several channels.
enum class Channels {
    Each,   ///< Its equations are written for one channel, and hold for each. A Number may then be a list.
    Single, ///< It takes one channel at each port.
    Whole,  ///< It reads and writes all channels together; see BlockType::widths.
};

/// Everything about a kind of block. Palette, form, help, feedthrough, events and Jacobian derive from it.
struct BlockType {
    std::string name;
    std::string family; ///< Its group in the palette; filled in by the registry.
    std::string summary;
    /// A few characters for the canvas, in which `{k}` stands for that parameter's text. Empty shows the name.
    std::string symbol;
    std::vector<ParamSpec> params;
    /// Whether it takes other keys than `params`, which it checks itself.
    bool openParams = false;
    Channels channels = Channels::Each;
    /// Without it, one input `u` and one output `y`.
    std::function<Ports(const BlockParams&)> ports;
    /// For Channels::Whole: each output's channel count, from the inputs'. Without it, 1.
    std::function<std::vector<int>(const BlockParams&, const std::vector<int>& inputs)> widths;
    /// Adds what the parameters' values do not tell, such as a digest of the files that it reads.
    std::function<void(const BlockParams&, Identity&)> identity;
    std::function<void(BlockBuilder&)> equations;

    const ParamSpec* findParam(std::string_view param) const;
};

/// For BlockType::ports, where they never change.
std::function<Ports(const BlockParams&)> fixedPorts(std::vector<std::string> inputs, std::vector<std::string> outputs);
/// `u1` … `un` for the stem `u`.
std::vector<std::string> numberedPorts(const std::string& stem, int count, int first = 1);
/// The same, but just `u` if there is only one.
std::vector<std::string> oneOrNumbered(const std::string& stem, int count);

/// A parameter's value as typed in a form or after `--set`: text as it is, lists as JSON. `spec` may be null.
Value parseParamText(const ParamSpec* spec, const std::string& text);
/// The reverse.
std::string paramText(const Value& value);

class Registry {
public:
    void add(const std::string& family, std::vector<BlockType> types);
    const BlockType* find(std::string_view name) const;
    /// Throws Error if there is none.
    const BlockType& typeOf(const Block& block) const;
    /// In the palette's order.
    const std::vector<BlockType>& types() const { return m_types; }

private:
    std::vector<BlockType> m_types;
    std::map<std::string, std::size_t, std::less<>> m_index;
};

} // namespace understudy
