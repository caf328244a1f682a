#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// Every usable surrogate that is trained gets a copy in the user's data folder, with a note on where it came from.

namespace understudy {

struct Progress;
struct TrainResult;

struct Origin {
    std::string name;             ///< Of the block, or of what was measured.
    std::filesystem::path source; ///< The diagram or table. Empty if it was never saved.
};

struct Shelved {
    std::filesystem::path file;
    Origin origin;
    std::string description;
    std::vector<std::string> envelope;
    double maxError = 0;
    double speedup = 0;
    bool metTarget = false;
    std::int64_t trainedAt = 0; ///< In seconds since 1970.
};

std::filesystem::path shelfFolder();

/// Returns the copy, which equal surrogates share. Throws Error.
std::filesystem::path shelve(const TrainResult& result, const Origin& origin);
/// The same where the copy is only a courtesy, so that a failure is a warning.
void shelveOrWarn(const TrainResult& result, const Origin& origin, const Progress& progress);

/// The newest first. It leaves out those whose note it cannot read.
std::vector<Shelved> shelvedSurrogates();

/// Deletes the copy and its note. Throws Error.
void unshelve(const Shelved& shelved);

} // namespace understudy
