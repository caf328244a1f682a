#include "core/diagram/value.h"

#include <QFile>
#include <QProcess>
#include <QTemporaryDir>
#include <QTest>

using namespace understudy;

class SurrogateVerbsTest : public QObject {
    Q_OBJECT
    QTemporaryDir m_folder;
    const QString m_example = qEnvironmentVariable("UNDERSTUDY_SOURCE") + "/resources/examples/inverter.diagram";
    QString m_errors;
    QByteArray m_output;

    /// Runs a verb on the example, with the library in `home`. Returns the exit status.
    int understudy(const QString& verb, const QStringList& arguments, const QString& home = "home")
    {
        qputenv("UNDERSTUDY_HOME", m_folder.filePath(home).toUtf8());
        QProcess program;
        program.setWorkingDirectory(m_folder.path());
        program.start(qEnvironmentVariable("UNDERSTUDY_PROGRAM"), QStringList{verb, m_example} + arguments);
        program.waitForFinished(-1);
        m_errors = program.readAllStandardError();
        m_output = program.readAllStandardOutput();
        return program.exitCode();
    }

    Value reported(std::initializer_list<const char*> keys) const
    {
        Value value = parseJson(m_output.toStdString());
        for (const char* key : keys)
            value = value.fields() && value.fields()->find(key) ? Value(*value.fields()->find(key)) : Value();
        return value;
    }

    double number(std::initializer_list<const char*> keys) const
    {
        const Value value = reported(keys);
        return value.number() ? *value.number() : qQNaN();
    }

    QByteArray bytesOf(const QString& name) const
    {
        QFile file(m_folder.filePath(name));
        return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
    }

private slots:
    void initTestCase()
    {
        QCOMPARE(understudy("train", {"--block", "inverter", "--out", "a.surrogate", "--seed", "7", "--json"}), 0);
        QVERIFY(number({"outputs", "y", "max_error"}) < 0.005);
        QVERIFY(number({"truth_seconds"}) + number({"fit_seconds"}) <= number({"seconds"}) + 1e-9);
    }

    void neitherJobsNorLibraryChangeTheFile()
    {
        const QStringList arguments{"--block", "inverter", "--out", "b.surrogate", "--seed", "7", "--jobs", "3"};
        QCOMPARE(understudy("train", arguments, "another home"), 0);
        QCOMPARE(bytesOf("b.surrogate"), bytesOf("a.surrogate"));
    }

    void comparesAndPlots()
    {
        QCOMPARE(understudy("compare", {"--swap", "inverter=a.surrogate", "--plot", "p.png", "--json"}), 0);
        QVERIFY(reported({"in_envelope"}) == Value(true));
        QVERIFY(number({"outputs", "y", "nrmse"}) < 0.001);
        QCOMPARE(number({"speedup"}), number({"truth_seconds"}) / number({"surrogate_seconds"}));
        QVERIFY(bytesOf("p.png").startsWith("\x89PNG"));
    }

    void namesWhatMakesASwapStale()
    {
        QCOMPARE(understudy("run", {"--swap", "inverter=a.surrogate", "--set", "inverter.wn=2"}), 1);
        QVERIFY2(m_errors.contains("wn is \"2\" where it learned \"1\""), qPrintable(m_errors));
    }

    void writesAMissOnlyIfAccepted()
    {
        const QStringList linear{"--block", "inverter", "--out", "c.surrogate", "--seed", "7", "--candidate", "linear"};
        QCOMPARE(understudy("train", linear), 1);
        QVERIFY2(m_errors.contains("misses the target of 2 %"), qPrintable(m_errors));
        QVERIFY(!QFile::exists(m_folder.filePath("c.surrogate")));
        QCOMPARE(understudy("train", linear + QStringList{"--accept", "--json"}), 0);
        QVERIFY(reported({"met_target"}) == Value(false));
        QVERIFY(QFile::exists(m_folder.filePath("c.surrogate")));
    }

    void refusesBadArgumentsBeforeItTrains()
    {
        QCOMPARE(understudy("train", {"--out", "d.surrogate"}), 2);
        QCOMPARE(understudy("train", {"--block", "inverter", "--out", "d.surrogate", "--target", "-1"}), 2);
        QCOMPARE(understudy("train", {"--block", "inverter", "--out", "absent/d.surrogate"}, "unused home"), 1);
        QVERIFY(!QFile::exists(m_folder.filePath("unused home")));
        QCOMPARE(understudy("compare", {"--swap", "inverter=a.surrogate", "--plot", "a.surrogate"}), 1);
        QCOMPARE(understudy("run", {"--swap", "inverter=a.surrogate", "--out", "a.surrogate"}), 1);
        QCOMPARE(understudy("train", {"--block", "inverter", "--out", "d.surrogate", "--swap", "inverter=absent"}), 1);
        QVERIFY(m_errors.contains("absent"));
    }

    void refusesOptionsThatWouldDoNothing()
    {
        QCOMPARE(understudy("steady", {"--samples", "11"}), 2);
        QCOMPARE(understudy("steady", {"--method", "bdf"}), 2);
        QCOMPARE(understudy("linearize", {"--rtol", "1m"}), 2);
    }
};

QTEST_GUILESS_MAIN(SurrogateVerbsTest)
#include "surrogate_verbs_test.moc"
