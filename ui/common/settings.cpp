#include "ui/common/settings.h"

#include "core/store/library.h"
#include "ui/common/text.h"

namespace understudy {

std::filesystem::path dataFolder()
{
    return std::filesystem::absolute(Library::usualFile()).lexically_normal().parent_path();
}

QSettings windowSettings()
{
    return {toQt(dataFolder() / "window.ini"), QSettings::IniFormat};
}

} // namespace understudy
