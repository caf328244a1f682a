#include "core/store/library.h"

#include "core/store/bytes.h"

#include <QStandardPaths>

namespace understudy {
namespace {

const std::filesystem::path& withFolder(const std::filesystem::path& file)
{
    // If this fails, opening the file says so.
    std::error_code ignored;
    std::filesystem::create_directories(file.parent_path(), ignored);
    return file;
}

/// Rolls back unless it was committed.
template <typename Work>
void inTransaction(Database& database, Work work)
{
    database.run("BEGIN IMMEDIATE");
    try {
        work();
        database.run("COMMIT");
    } catch (const Error& error) {
        try {
            database.run("ROLLBACK");
        } catch (const Error&) {
            // After a full disk SQLite has rolled back already, and the first cause is the one to tell.
            throw error;
        }
        throw;
    }
}

const std::string nextUse = "(SELECT coalesce(max(used), 0) + 1 FROM run_uses)";

} // namespace

std::filesystem::path Library::usualFile()
{
    const QString shared = QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/understudy";
    const QString home = qEnvironmentVariable("UNDERSTUDY_HOME");
    return std::filesystem::path((home.isEmpty() ? shared : home).toStdString()) / "library.sqlite";
}

Library::Library(const std::filesystem::path& file, std::int64_t capacity)
    : m_database(withFolder(file), Database::Access::Write), m_capacity(capacity)
{
    inTransaction(m_database, [&] {
        const std::int64_t version = m_database.number("PRAGMA user_version");
        if (version > format)
            throw Error({file.string()}, "is a library of a newer version of Understudy");
        m_database.run("CREATE TABLE IF NOT EXISTS timings (subject TEXT PRIMARY KEY, layout TEXT, digest TEXT, "
                       "measurements BLOB)");
        if (version == format)
            return;
        // The uses stand apart, so that noting one does not rewrite a large row.
        m_database.run("CREATE TABLE runs (key TEXT PRIMARY KEY, digest TEXT, outputs BLOB)");
        m_database.run("CREATE TABLE run_uses (key TEXT PRIMARY KEY, size INTEGER, used INTEGER)");
        m_database.run("PRAGMA user_version = " + std::to_string(format));
    });
    // Waiting for the disk would take longer than most runs, and each run carries a digest.
    m_database.run("PRAGMA synchronous = OFF");
}

std::optional<std::vector<Waveform>> Library::findRun(const std::string& key)
{
    const std::lock_guard lock(m_mutex);
    const Database::Rows rows = m_database.run("SELECT digest, outputs FROM runs WHERE key = ?", {key});
    if (rows.empty() || rows[0][0] != digestOf(rows[0][1]))
        return std::nullopt;
    m_database.run("UPDATE run_uses SET used = " + nextUse + " WHERE key = ?", {key});
    return ByteReader(rows[0][1]).getWaveforms();
}

void Library::storeRun(const std::string& key, std::span<const Waveform> outputs)
{
    ByteWriter writer;
    writer.putWaveforms(outputs);
    const std::string digest = digestOf(writer.bytes());
    const std::lock_guard lock(m_mutex);
    inTransaction(m_database, [&] {
        m_database.run("REPLACE INTO runs VALUES (?, ?, ?)", {key, digest, Database::Bytes{writer.bytes()}});
        m_database.run("REPLACE INTO run_uses VALUES (?, ?, " + nextUse + ")", {key, std::ssize(writer.bytes())});
        if (m_database.number("SELECT sum(size) FROM run_uses") <= m_capacity)
            return;
        const std::string oldest = " WHERE key IN (SELECT key FROM (SELECT key, sum(size) OVER (ORDER BY used DESC) "
                                   "AS kept FROM run_uses) WHERE kept > ?)";
        m_database.run("DELETE FROM runs" + oldest, {m_capacity});
        m_database.run("DELETE FROM run_uses" + oldest, {m_capacity});
    });
}

std::optional<std::string> Library::findTimings(const std::string& subject, const std::string& layout)
{
    const std::lock_guard lock(m_mutex);
    const Database::Rows rows =
        m_database.run("SELECT digest, measurements FROM timings WHERE subject = ? AND layout = ?", {subject, layout});
    if (rows.empty() || rows[0][0] != digestOf(rows[0][1]))
        return std::nullopt;
    return rows[0][1];
}

void Library::storeTimings(std::span<const Timings> timings)
{
    const std::lock_guard lock(m_mutex);
    inTransaction(m_database, [&] {
        for (const auto& [subject, layout, measurements] : timings)
            m_database.run("REPLACE INTO timings VALUES (?, ?, ?, ?)",
                           {subject, layout, digestOf(measurements), Database::Bytes{measurements}});
    });
}

} // namespace understudy
