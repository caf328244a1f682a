#include "ui/document/surrogate_files.h"

#include "core/base/error.h"
#include "core/store/files.h"
#include "ui/common/settings.h"
#include "ui/common/text.h"

#include <QFile>
#include <QRegularExpression>
#include <QUuid>

namespace understudy {
namespace {

std::filesystem::path waitingFolder()
{
    return dataFolder() / "surrogates";
}

std::optional<QByteArray> contentOf(const std::filesystem::path& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? std::optional(file.readAll()) : std::nullopt;
}

} // namespace

std::filesystem::path newSurrogateFile()
{
    std::error_code failure;
    std::filesystem::create_directories(waitingFolder(), failure);
    if (failure)
        throw Error({.file = waitingFolder()}, failure.message());
    return waitingFolder() / (QUuid::createUuid().toString(QUuid::Id128).toStdString() + ".surrogate");
}

bool isWaiting(const std::filesystem::path& surrogate)
{
    return surrogate.parent_path() == waitingFolder();
}

void copySurrogatesBeside(Diagram& diagram)
{
    static const QRegularExpression unsafe("[^\\w-]", QRegularExpression::UseUnicodePropertiesOption);
    const std::filesystem::path folder = diagram.file.parent_path();
    for (Block& block : diagram.blocks) {
        if (!isWaiting(block.surrogate))
            continue;
        const std::optional<QByteArray> content = contentOf(block.surrogate);
        if (!content)
            continue;
        const QString both = toQt(diagram.file.stem().string() + "-" + block.name);
        const std::string stem = both.left(60).replace(unsafe, "_").toStdString();
        std::string name = stem + ".surrogate";
        for (int number = 2; QFile(folder / name).exists() && contentOf(folder / name) != content; ++number)
            name = stem + "-" + std::to_string(number) + ".surrogate";
        writeFile(folder / name, content->toStdString());
        block.surrogate = name;
    }
}

} // namespace understudy
