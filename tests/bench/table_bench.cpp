// Writing and reading a table of a million rows with every digit.
#include "core/base/stopwatch.h"
#include "core/store/table_file.h"

#include <QTemporaryDir>

#include <cmath>
#include <cstdio>

using namespace understudy;

int main()
{
    Table table{{}, {{"u", {}}, {"y", {}}}};
    for (int row = 0; row < 1'000'000; ++row) {
        table.time.push_back(row * 1e-3);
        table.columns[0].values.push_back(std::sin(row));
        table.columns[1].values.push_back(std::cos(row));
    }
    const QTemporaryDir folder;
    const std::filesystem::path file = folder.filePath("table.csv").toStdString();
    double writing = INFINITY;
    double reading = INFINITY;
    for (int repeat = 0; repeat < 3; ++repeat) {
        const Stopwatch watch;
        writeTable(table, file);
        const double written = watch.seconds();
        readTable(file, {"u", "y"});
        writing = std::min(writing, written);
        reading = std::min(reading, watch.seconds() - written);
    }
    const double megabytes = static_cast<double>(file_size(file)) / 1e6;
    std::printf("A table of %.0f MB is written at %.0f MB/s and read at %.0f MB/s.\n", megabytes, megabytes / writing,
                megabytes / reading);
}
