#include "ui/document/surrogate_files.h"

#include "core/diagram/diagram_file.h"
#include "core/diagram/hierarchy.h"
#include "core/store/files.h"
#include "core/study/shelf.h"
#include "ui/common/text.h"
#include "ui/document/levels.h"

#include <QFile>
#include <QRegularExpression>

namespace understudy {
namespace {

std::optional<QByteArray> contentOf(const std::filesystem::path& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? std::optional(file.readAll()) : std::nullopt;
}

void copyWaiting(Diagram& diagram, const std::filesystem::path& folder, const std::string& prefix)
{
    static const QRegularExpression unsafe("[^\\w-]", QRegularExpression::UseUnicodePropertiesOption);
    for (Block& block : diagram.blocks) {
        if (const Diagram* inner = diagramIn(block)) {
            const auto copy = std::make_shared<Diagram>(*inner);
            copyWaiting(*copy, folder, prefix + "-" + block.name);
            block.params.set("diagram", Value::Inner(copy));
        }
        if (!isWaiting(surrogateFileOf(block)))
            continue;
        const std::optional<QByteArray> content = contentOf(surrogateFileOf(block));
        if (!content)
            continue;
        const std::string stem = toQt(prefix + "-" + block.name).left(60).replace(unsafe, "_").toStdString();
        std::string name = stem + ".surrogate";
        for (int number = 2; QFile(folder / name).exists() && contentOf(folder / name) != content; ++number)
            name = stem + "-" + std::to_string(number) + ".surrogate";
        writeFile(folder / name, content->toStdString());
        if (block.surrogate.empty())
            block.params.set("file", name);
        else
            block.surrogate = name;
    }
}

} // namespace

std::string surrogateFileOf(const Block& block)
{
    const Value* file = block.type == "Surrogate" && block.surrogate.empty() ? block.params.find("file") : nullptr;
    return file && file->text() ? *file->text() : block.surrogate;
}

bool usesSurrogate(const Diagram& diagram, const std::filesystem::path& surrogate)
{
    return std::ranges::any_of(diagram.blocks, [&](const Block& block) {
        return surrogateFileOf(block) == surrogate || (diagramIn(block) && usesSurrogate(*diagramIn(block), surrogate));
    });
}

bool holdsSwap(const Diagram& diagram, const Registry& registry)
{
    bool found = false;
    visitBlocks(diagram, registry, [&](const Visit& visit) { found = found || !visit.block.surrogate.empty(); });
    return found;
}

bool isWaiting(const std::filesystem::path& surrogate)
{
    return surrogate.parent_path() == shelfFolder();
}

void relocateProject(Diagram& diagram, const std::filesystem::path& file, const Registry& registry)
{
    relocate(diagram, file, registry);
    const auto shortened = [&](const std::string& written) {
        const std::filesystem::path relative =
            std::filesystem::path(written).lexically_normal().lexically_relative(file.parent_path().lexically_normal());
        const bool inside = !relative.empty() && *relative.begin() != "..";
        return inside && written.starts_with('/') && !isWaiting(written) ? relative.string() : written;
    };
    rewritePaths(diagram, shortened, registry);
}

void copySurrogatesBeside(Diagram& diagram)
{
    copyWaiting(diagram, diagram.file.parent_path(), diagram.file.stem().string());
}

} // namespace understudy
