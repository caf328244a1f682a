#pragma once

#include "ui/inspector/sheet.h"

namespace understudy {

class BlockForm;

/// Adds what suits the parameter: a field, a table, or both.
void addFieldOrSheet(BlockForm& form, const ParamSpec& spec);

/// A list of records, with a column for each of `keys`. The first `textColumns` never hold numbers.
/// The caller adds the titles and the check.
SheetSource recordsSheet(BlockForm& form, const std::string& param, const std::vector<std::string>& keys,
                         std::size_t textColumns);

/// One that no row has in its first column.
QString freeName(const Cells& rows, const QString& stem);

/// For SheetSource::check, in a cell that needs a number or an expression.
QString checkNumberCell(const BlockForm& form, const QString& text);

} // namespace understudy
