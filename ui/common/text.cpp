#include "ui/common/text.h"

#include "core/base/error.h"

#include <QStringList>

#include <cmath>
#include <filesystem>

namespace understudy {

QString siTextLike(double value, double magnitude, const QString& unit, int digits)
{
    static const QStringList prefixes{"f", "p", "n", "µ", "m", "", "k", "M", "G", "T"};
    constexpr int plain = 5;
    const double size = std::abs(magnitude);
    // 0.25 reads better than 250m, and 1500 than 1.5k.
    const bool readable = !std::isnormal(size) || (size >= 0.1 && size < 1e4);
    int thousands = readable ? 0 : static_cast<int>(std::floor(std::log10(size) / 3 + 1e-9));
    if (thousands < -plain || thousands + plain >= prefixes.size() || value == 0)
        thousands = 0;
    const double scaled = value / std::pow(1e3, thousands);
    const double rounded = QString::number(scaled, 'g', digits).toDouble();
    const QString number =
        QString::number(rounded, 'g', std::max(digits, 6)).replace(0, value < 0 ? 1 : 0, value < 0 ? "−" : "");
    return number + (unit.isEmpty() ? "" : " ") + prefixes[thousands + plain] + unit;
}

QString siText(double value, const QString& unit, int digits)
{
    return siTextLike(value, value, unit, digits);
}

QString percentText(double share)
{
    return siTextLike(100 * share, 1, "%", 2);
}

QString speedupText(double speedup)
{
    return QString::number(speedup, 'f', speedup < 1 ? 2 : (speedup < 10 ? 1 : 0)) + "×";
}

QString asRichText(const QString& plain)
{
    return "<qt>" + plain.toHtmlEscaped().replace('\n', "<br>") + "</qt>";
}

QString initials(const std::string& name)
{
    return toQt(name).removeIf([](QChar letter) { return letter.isLower(); });
}

QString errorText(const Error& error, const std::string& ownFile)
{
    Place place = error.place();
    if (std::filesystem::path(place.file).filename() == std::filesystem::path(ownFile).filename())
        place.file.clear();
    return Error(place, error.cause()).what();
}

QString sentence(const std::string& cause)
{
    const QString text = toQt(cause);
    return text.left(1).toUpper() + text.mid(1);
}

} // namespace understudy
