#include "ui/document/surrogate_files.h"

#include "core/store/files.h"
#include "core/study/shelf.h"
#include "ui/common/text.h"

#include <QFile>
#include <QRegularExpression>

namespace understudy {
namespace {

std::optional<QByteArray> contentOf(const std::filesystem::path& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? std::optional(file.readAll()) : std::nullopt;
}

} // namespace

std::string surrogateFileOf(const Block& block)
{
    const Value* file = block.type == "Surrogate" && block.surrogate.empty() ? block.params.find("file") : nullptr;
    return file && file->text() ? *file->text() : block.surrogate;
}

bool isWaiting(const std::filesystem::path& surrogate)
{
    return surrogate.parent_path() == shelfFolder();
}

void copySurrogatesBeside(Diagram& diagram)
{
    static const QRegularExpression unsafe("[^\\w-]", QRegularExpression::UseUnicodePropertiesOption);
    const std::filesystem::path folder = diagram.file.parent_path();
    for (Block& block : diagram.blocks) {
        if (!isWaiting(surrogateFileOf(block)))
            continue;
        const std::optional<QByteArray> content = contentOf(surrogateFileOf(block));
        if (!content)
            continue;
        const QString both = toQt(diagram.file.stem().string() + "-" + block.name);
        const std::string stem = both.left(60).replace(unsafe, "_").toStdString();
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

} // namespace understudy
