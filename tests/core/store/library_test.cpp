#include "core/base/parallel.h"
#include "core/store/library.h"

#include "core/base/error.h"

#include <QFile>
#include <QTemporaryDir>
#include <QTest>

using namespace understudy;

namespace {

std::vector<Waveform> stepTo(double level)
{
    return {Waveform::throughPoints(std::array{0.0, 1.0, 1.0, 2.0}, std::array{0.0, 0.5, level, level})};
}

QByteArray bytesOf(const std::filesystem::path& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

} // namespace

class LibraryTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;

    std::filesystem::path file() const
    {
        return m_folder.filePath(QTest::currentTestFunction() + QString("/library.sqlite")).toStdString();
    }

private slots:
    void keepsARunExactly()
    {
        Library(file()).storeRun("key", stepTo(1.0 / 3));
        Library library(file());
        QVERIFY(!library.findRun("other"));
        const Waveform found = library.findRun("key").value().at(0);
        QVERIFY(found.at(1) == 1.0 / 3 && found.before(1) == 0.5 && found.end() == 2);
        QCOMPARE(found.corners(), std::vector<std::size_t>{1});
    }

    void forgetsWhatWasUsedLongestAgo()
    {
        Library library(file(), 300);
        library.storeRun("a", stepTo(1));
        library.storeRun("b", stepTo(2));
        QVERIFY(library.findRun("a"));
        library.storeRun("c", stepTo(3));
        QVERIFY(library.findRun("a") && library.findRun("c"));
        QVERIFY(!library.findRun("b"));
    }

    void ignoresADamagedRun()
    {
        Library library(file());
        library.storeRun("key", stepTo(1));
        Database(file(), Database::Access::Write).run("UPDATE runs SET outputs = zeroblob(length(outputs))");
        QVERIFY(!library.findRun("key"));
    }

    void leavesANewerLibraryUntouched()
    {
        Library(file()).storeRun("key", stepTo(1));
        Database(file(), Database::Access::Write).run("PRAGMA user_version = 99");
        const QByteArray before = bytesOf(file());
        QVERIFY_THROWS_EXCEPTION(Error, Library{file()});
        QCOMPARE(bytesOf(file()), before);
    }

    void servesSeveralConnectionsAtOnce()
    {
        inParallel(4, 4, [&](std::size_t writer) {
            Library library(file());
            for (std::size_t k = writer; k < 100; k += 4)
                library.storeRun(std::to_string(k), stepTo(static_cast<double>(k)));
        });
        Library library(file());
        for (int k = 0; k < 100; ++k)
            QCOMPARE(library.findRun(std::to_string(k)).value().at(0).at(2), k);
    }
};

QTEST_GUILESS_MAIN(LibraryTest)
#include "library_test.moc"
