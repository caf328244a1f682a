#pragma once

#include "core/diagram/block_type.h"

#include <QStringList>

// Values as people type them: `1 2 3`, `1, 2, 3`, `[1 2; 3 4]` or cells from a spreadsheet. JSON reads too.

namespace understudy {

/// Rows of text.
using Cells = QList<QStringList>;

/// Null for no text. Throws Error if brackets or quotes do not close.
Value valueFromText(ParamKind kind, const QString& text);
/// One line, which reads back as the same value.
QString textOfValue(ParamKind kind, const Value& value);

/// One number, or else the text as an expression.
Value valueOfCell(const QString& text);
QString cellOfValue(const Value& value);

/// A matrix in either notation, with rows of any length. Throws as valueFromText() does.
Cells cellsFromText(const QString& text);
/// A plain list gives one column.
Cells cellsOfMatrix(const Value& matrix);
Value matrixOfCells(const Cells& cells);

/// A single value reads as a list of one, and null as none.
Value::List itemsOf(const Value& value);

} // namespace understudy
