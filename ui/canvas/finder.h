#pragma once

#include "ui/document/levels.h"

#include <QStringList>

namespace understudy {

/// A block, a named signal or a note, with the texts that it can be found by.
struct Findable {
    LevelPath level;
    std::string block; ///< For a signal, the one that it leaves. Empty for a note.
    std::string port;  ///< Empty unless it is a signal.
    std::size_t note = 0;
    QString name;
    QString kind;       ///< A block's type, or what else it is.
    QStringList values; ///< A block's parameters, as `name = value`.
};

/// All that a diagram holds, at any depth and in the files of its subsystems too.
std::vector<Findable> findablesIn(const Diagram& diagram, const Registry& registry);

struct Found {
    const Findable* item = nullptr;
    QString context; ///< Its kind, or the part of a value that matched.
};

/// Those that hold `query` in any case of letters: whole names first, then parts of names, types and values.
std::vector<Found> findIn(const std::vector<Findable>& items, const QString& query);

} // namespace understudy
