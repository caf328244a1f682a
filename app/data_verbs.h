#pragma once

#include "app/verb.h"
#include "core/study/measured.h"

// What `train` and `compare` do with `--data`.

namespace understudy {

void declareTables(Arguments& arguments, DataOptions& options);
void trainOnTables(const DataOptions& options, const std::filesystem::path& out, const std::filesystem::path& plot,
                   bool accept, bool json);

struct TableComparison {
    std::filesystem::path table;
    std::filesystem::path surrogate;
    std::size_t skip = 0;
};

void declareComparison(Arguments& arguments, TableComparison& given);
void compareWithTable(const TableComparison& given, const std::filesystem::path& plot, bool json);

} // namespace understudy
