#include "core/diagram/diagram.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <algorithm>
#include <utility>

namespace understudy {

const Block* Diagram::find(std::string_view name) const
{
    const auto found = std::ranges::find(blocks, name, &Block::name);
    return found == blocks.end() ? nullptr : &*found;
}

Block* Diagram::find(std::string_view name)
{
    return const_cast<Block*>(std::as_const(*this).find(name));
}

std::string signalName(const Diagram& diagram, const PortName& output)
{
    const auto named = std::ranges::find_if(
        diagram.wires, [&](const Wire& wire) { return !wire.name.empty() && wire.from == output; });
    return named == diagram.wires.end() ? std::string() : named->name;
}

bool runAlike(const Diagram& a, const Diagram& b)
{
    const auto paramsAlike = [](const Field& x, const Field& y) {
        const bool nested = x.value.diagram() != nullptr && y.value.diagram() != nullptr;
        return x.name == y.name && (nested ? runAlike(**x.value.diagram(), **y.value.diagram()) : x.value == y.value);
    };
    const auto blocksAlike = [&](const Block& x, const Block& y) {
        return x.name == y.name && x.type == y.type && x.surrogate == y.surrogate &&
               std::ranges::equal(x.params, y.params, paramsAlike);
    };
    const auto wiresAlike = [](const Wire& x, const Wire& y) { return x.from == y.from && x.to == y.to; };
    return a.parameters == b.parameters && a.simulation == b.simulation &&
           std::ranges::equal(a.wires, b.wires, wiresAlike) && std::ranges::equal(a.blocks, b.blocks, blocksAlike);
}

void checkBlockName(std::string_view name)
{
    if (name.empty())
        throw Error("a block's name must not be empty");
    if (std::ranges::any_of(name, [](unsigned char c) { return c < ' '; }))
        throw Error("the name " + inQuotes(name) + " holds a control character");
}

std::filesystem::path resolvePath(std::string_view written, const std::filesystem::path& folder)
{
    constexpr std::string_view variable = "$PDK_ROOT";
    std::string path(written);
    std::ranges::replace(path, '\\', '/'); // As typed on Windows.
    if (!path.starts_with(variable))
        return folder / path;
    const char* root = std::getenv("PDK_ROOT");
    if (root == nullptr || *root == '\0')
        throw Error("PDK_ROOT is not set, and " + inQuotes(written) + " needs it");
    return root + path.substr(variable.size());
}

} // namespace understudy
