#include "core/surrogate/fit/corpus.h"
#include "core/surrogate/fit/words.h"

#include <QTest>

#include <set>

using namespace understudy;

namespace {

constexpr double edge = 0.01;

/// Bits of 0 and 3 that count upwards once a second. Each is `skew` later than the one before.
Record counting(int bits, double skew = 0)
{
    const int count = 1 << bits;
    Record seen{.stop = static_cast<double>(count)};
    for (int bit = 0; bit < bits; ++bit) {
        std::vector<double> times{0};
        std::vector<double> values{0};
        for (int code = 1; code < count; ++code) {
            times.insert(times.end(), {code + bit * skew, code + bit * skew + edge});
            values.insert(values.end(), {values.back(), 3.0 * (code >> bit & 1)});
        }
        times.push_back(count);
        values.push_back(values.back());
        seen.inputs.push_back(Waveform::throughPoints(times, values));
    }
    seen.outputs = {seen.inputs[0]};
    return seen;
}

int numberOf(const Word& word)
{
    int number = 0;
    for (std::size_t bit = 0; bit < word.size(); ++bit)
        number |= (word[bit] ? 1 : 0) << bit;
    return number;
}

} // namespace

class CorpusTest : public QObject {
    Q_OBJECT

private slots:
    void findsTheClockOfAWord()
    {
        QCOMPARE(Excitation(counting(5)).wordTime().value_or(0), 1.0);
        QVERIFY(!Excitation(counting(2)).wordTime());
        QVERIFY(!Excitation(counting(4, 0.07)).wordTime());
    }

    void drawsTheChangesThatChanceWouldMiss()
    {
        Random random(1);
        const std::vector<Word> words = drawWords(12, 2000, random);
        std::set<std::pair<int, int>> changes;
        for (std::size_t k = 1; k < words.size(); ++k)
            changes.emplace(numberOf(words[k - 1]), numberOf(words[k]));
        for (const auto& change : {std::pair(2047, 2048), {2048, 2047}, {0, 4095}, {4095, 0}})
            QVERIFY(changes.contains(change));
    }

    void aCostlierBlockGetsFewerRuns()
    {
        const Record seen = counting(2);
        const Excitation excitation(seen);
        std::size_t last = 1000;
        for (const double effort : {1e-4, 0.1, 10.0}) {
            Corpus corpus = drawCorpus(seen, excitation, planTruth(excitation, effort, seen.stop), Random(1));
            std::size_t runs = 0;
            for (const auto* part : corpus.parts()) {
                QVERIFY(!part->empty() || part == &corpus.shared);
                runs += part->size();
            }
            QCOMPARE_LT(runs, last);
            last = runs;
        }
    }

    void costlyWordsKeepTheirLevelsAndEdges()
    {
        const Record seen = counting(5);
        const Excitation excitation(seen);
        const Corpus corpus = drawCorpus(seen, excitation, planTruth(excitation, 8, seen.stop), Random(1));
        int edges = 0;
        for (const Record& record : corpus.halves[0]) {
            for (const Waveform::Segment& segment : record.inputs.back().segments()) {
                QVERIFY(segment.c[0] == 0 || segment.c[0] == 3);
                QVERIFY(segment.c[1] == 0 || std::abs(std::abs(segment.c[1]) * edge - 3) < 1e-6);
                edges += segment.c[1] != 0 ? 1 : 0;
            }
        }
        // The highest bit was seen to switch once, and now switches as often as any.
        QCOMPARE_GT(edges, 100);
    }

    void drawsFurtherRunsWhereTwoModelsDiffer()
    {
        const Record seen = counting(5);
        const Excitation excitation(seen);
        const TruthPlan plan{.further = 3, .widest = Family::Like, .words = 2};
        // Both follow 0, but one is thrown off while the last two inputs are high.
        Network calm({.inputs = std::vector<Scale>(5, {1.5, 1.5}), .outputs = {{}}, .timeScale = 0.1}, 1, 8);
        calm.rate[0][calm.units()] = -1;
        Network thrown = calm;
        thrown.inner[4][0] = thrown.inner[5][0] = 3;
        thrown.inner[6][0] = -3;
        thrown.rate[0][0] = thrown.rate[0][thrown.features() - 1] = 1;
        const Corpus further = drawDoubtful(calm, thrown, excitation, plan, Random(1));
        QCOMPARE(further.shared.size(), 3U);
        for (const Record& record : further.shared) {
            const auto bothHigh = [&](double t) { return record.inputs[3].at(t) + record.inputs[4].at(t) == 6; };
            QVERIFY(bothHigh(0) || bothHigh(record.stop));
        }
    }
};

QTEST_GUILESS_MAIN(CorpusTest)
#include "corpus_test.moc"
