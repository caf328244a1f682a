#pragma once

#include <QObject>

namespace understudy {

/// For a file dialog that opens tables.
inline QString tableFilter()
{
    return QObject::tr("Tables (*.csv *.tsv *.txt);;All files (*)");
}

} // namespace understudy
