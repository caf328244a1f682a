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
