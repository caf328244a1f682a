#pragma once

#include "core/study/shelf.h"
#include "core/study/train.h"

namespace understudy {

struct DataOptions {
    std::vector<std::filesystem::path> tables;
    std::vector<std::string> inputs; ///< The names of columns, in any letter case.
    std::vector<std::string> outputs;
    std::uint64_t seed = 1;
    double target = 0.1; ///< The nrmse on the test rows to stay within.
    int jobs = 0;        ///< 0 uses all cores. It never changes the result.
};

/// Its candidates are the designs that were tried, with their errors in cross-validation.
struct DataResult : TrainResult {
    std::size_t rows = 0;
    std::size_t testRows = 0;
    /// Whether the surrogate went on to learn the test rows too, after `test` was taken.
    bool refitted = false;
};

// In an Assessment against measurements, `truthSeconds` is the time that the tables span.

/// Learns the outputs from the inputs. A missed target is no Error.
DataResult trainFromData(const DataOptions& options, const Progress& progress = {});

/// For the library of surrogates.
Origin originOf(const DataOptions& options);

/// Runs the surrogate freely from the table's inputs. The outputs of the first `skip` rows give it its state, and
/// are left out of the errors.
Assessment compareWithData(const Surrogate& surrogate, const std::filesystem::path& table, std::size_t skip,
                           const Progress& progress = {});

} // namespace understudy
