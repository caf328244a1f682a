// Surrogates reused in other diagrams, from end to end. The arguments choose among the cases, and may give a seed.
#include "tests/support/circuit_runs.h"
#include "tests/support/program.h"

#include <QFileInfo>

#include <sys/resource.h>

#include <cstdio>
#include <map>

using namespace understudy;
using namespace understudy::testing;

namespace {

const char* const gates = R"(.subckt nor a b y vdd vss cload=40p
xn1 y a vss vss sky130_fd_pr__nfet_01v8 w=1 l=0.15 ad=0.29 as=0.29
xn2 y b vss vss sky130_fd_pr__nfet_01v8 w=1 l=0.15 ad=0.29 as=0.29
xp1 m a vdd vdd sky130_fd_pr__pfet_01v8 w=3 l=0.15 ad=0.87 as=0.87
xp2 y b m vdd sky130_fd_pr__pfet_01v8 w=3 l=0.15 ad=0.87 as=0.87
cl y vss {cload}
.ends
.subckt xor a b y vdd vss cload=30p
x1 a b n vdd vss nand cload=5f
x2 a n p vdd vss nand cload=5f
x3 b n q vdd vss nand cload=5f
x4 p q y vdd vss nand cload={cload}
.ends
)";

/// A hardening spring with 5 % of critical damping.
const char* const resonator = R"j({"format": 1, "simulation": {"stop": 100}, "blocks": [
{"name": "in", "type": "Function", "params": {"inputs": [], "expression": "0.3*sin(0.7*t) + 0.2*sin(1.9*t + 1) + 0.1*sin(1.13*t)"}},
{"name": "mass", "type": "Equations", "params": {"inputs": ["f"], "outputs": [{"name": "y", "value": "x"}],
 "states": [{"name": "x", "x0": 0, "der": "v"}, {"name": "v", "x0": 0, "der": "f - x - 0.2*x^3 - 0.1*v"}]}},
{"name": "y", "type": "Outport"}], "wires": [["in.y", "mass.f"], ["mass.y", "y.u"]]})j";

/// A diagram, and further arguments that change it.
struct Use {
    QString diagram;
    QString changes;
};

struct Case {
    QString block;
    std::vector<Use> uses; ///< The surrogate is trained in the first.
    QStringList always;
};

std::map<QString, Case> makeCases(const QTemporaryDir& folder)
{
    const auto shared = [](const QString& name) { return sharedPath("cases/surrogate/" + name); };
    const auto saved = [&](const QString& name, const std::string& text) {
        writeFile(folder.filePath(name).toStdString(), text);
        return folder.filePath(name);
    };
    const QString netlist = saved("gates.cir", gates + (".include \"" + shared("nand.subckt").toStdString() + "\"\n"));
    const auto gate = [&](const QString& subckt, const QString& cload) {
        const QString diagram = shared("nand.diagram");
        return Case{
            "gate",
            {{diagram},
             {diagram, "--set a.bits=1010010111 --set b.bits=01100101011100"},
             {diagram, "--set a.bits=1101001101 --set b.bits=1011010010 --set b.bit_time=2u"}},
            {"--set", "gate.file=" + netlist, "--set", "gate.subckt=" + subckt, "--set", "gate.cload=" + cload}};
    };
    const QString inverter = shared("inverter.diagram");
    const QString rod = shared("rod_loop.diagram");
    const QString word = "--set in.bits=" + QString("010011010111000101101").repeated(9);
    return {
        {"nand", gate("nand", "60p")},
        {"light_nand", gate("nand", "10p")},
        {"nor", gate("nor", "40p")},
        {"xor", gate("xor", "30p")},
        {"inverter",
         {"inverter",
          {{inverter},
           {inverter, word + " --set in.bit_time=0.3u"},
           {inverter, word + " --stop 4e-4"},
           {shared("inverter_analog.diagram")},
           {shared("inverter_ring.diagram")},
           {shared("inverter_ring.diagram"), "--stop 4e-4"}}}},
        {"rod",
         {"rod",
          {{rod},
           {rod, "--set pi.kp=2 --set pi.ki=0.6"},
           {rod, "--set pi.kp=0.5 --set pi.ki=0.1 --set target.high=0.7"},
           {rod, "--set pi.kp=4 --set target.low=0.1 --set target.high=1.15 --set target.period=30"}}}},
        {"resonator", {"mass", {{saved("resonator.diagram", resonator)}}}},
    };
}

double processorSeconds()
{
    rusage usage{};
    getrusage(RUSAGE_CHILDREN, &usage);
    return static_cast<double>(usage.ru_utime.tv_sec) + 1e-6 * static_cast<double>(usage.ru_utime.tv_usec);
}

struct Timed {
    Table table;
    double seconds = INFINITY; ///< The least.
    bool handedBack = false;

    Timed(const QStringList& arguments, const QString& out)
    {
        for (double spent = 0, runs = 0; runs < 7 && spent < 1; ++runs) {
            const Fields report = reportOf(arguments + QStringList{"--samples", "2001", "--out", out});
            spent += numberIn(report, "seconds");
            seconds = std::min(seconds, numberIn(report, "seconds"));
            handedBack = !report.find("fell_back")->list()->empty();
        }
        table = readTable(out.toStdString(), {"y"});
    }
};

void measure(const QString& name, const Case& subject, const QString& seed, const QTemporaryDir& folder)
{
    const QString file = folder.filePath("case.surrogate");
    const QString out = folder.filePath("result.csv");
    const double before = processorSeconds();
    reportOf(QStringList{"train", subject.uses[0].diagram, "--block", subject.block, "--out", file, "--seed", seed} +
             subject.always);
    std::printf("| **%s** | trained in %.0f s of CPU | | | | |\n", qPrintable(name), processorSeconds() - before);
    for (const Use& use : subject.uses) {
        const QStringList arguments =
            QStringList{"run", use.diagram} + use.changes.split(' ', Qt::SkipEmptyParts) + subject.always;
        const Timed real(arguments, out);
        const Timed swapped(arguments + QStringList{"--swap", subject.block + '=' + file}, out);
        const Deviation error(Waveform::throughPoints(swapped.table.time, swapped.table.columns[0].values), real.table);
        const QString changes = QString(use.changes).remove("--set ").remove(QRegularExpression(R"(in\.bits=\d+ )"));
        std::printf(
            "| %s | %s | %.3f / %.3f %% | %.1f ms | %.2f ms | %s |\n", qPrintable(QFileInfo(use.diagram).baseName()),
            qPrintable(changes), 100 * error.rms, 100 * error.max, 1e3 * real.seconds, 1e3 * swapped.seconds,
            swapped.handedBack ? "handed back" : (roundedText(real.seconds / swapped.seconds, 3) + "×").c_str());
        std::fflush(stdout);
    }
}

} // namespace

int main(int argc, char** argv)
try {
    if (!QFile::exists(sharedPath("cases/surrogate"))) {
        std::puts("The reuse benchmark is skipped: ../shared/cases is absent.");
        return 0;
    }
    const QTemporaryDir folder;
    qputenv("PDK_ROOT", sharedPath("circuits/sky130").toUtf8());
    qputenv("UNDERSTUDY_HOME", folder.path().toUtf8());
    QStringList chosen(argv + 1, argv + argc);
    const QString seed = !chosen.empty() && chosen.back().toInt() > 0 ? chosen.takeLast() : "1";
    std::puts("| diagram | changes | nrmse / max | real | swapped | speed-up |\n|---|---|---|---|---|---|");
    for (const auto& [name, subject] : makeCases(folder)) {
        if (chosen.empty() || chosen.contains(name))
            measure(name, subject, seed, folder);
    }
} catch (const Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
