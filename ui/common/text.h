#pragma once

#include <QString>

#include <string>

namespace understudy {

class Error;

inline QString toQt(const std::string& text)
{
    return QString::fromStdString(text);
}

/// `2.5 µs`, or `2.5µ` without a unit.
QString siText(double value, const QString& unit = {}, int digits = 3);

/// The same, with the prefix that suits `magnitude`, so that the labels of one axis share it.
QString siTextLike(double value, double magnitude, const QString& unit, int digits);

/// `0.12 %` for the share 0.0012.
QString percentText(double share);

/// `160×` or `2.5×`.
QString speedupText(double speedup);

/// For where Qt would take text for HTML, as in a tool tip.
QString asRichText(const QString& plain);

/// `TF` for `TransferFunction`.
QString initials(const std::string& name);

/// Names the file only if it is not `ownFile`, which the user knows.
QString errorText(const Error& error, const std::string& ownFile);

/// An error's cause, with a capital letter.
QString sentence(const std::string& cause);

} // namespace understudy
