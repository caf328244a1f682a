#include "core/surrogate/learn.h"

#include "core/base/parallel.h"
#include "core/base/stopwatch.h"
#include "core/base/text.h"
#include "core/surrogate/fit/candidates.h"
#include "core/surrogate/fit/envelope.h"
#include "core/surrogate/fit/excitation.h"

#include <mutex>

namespace understudy {
namespace {

constexpr double truthShare = 0.35; ///< Of the progress bar.

/// How many runs like those seen, and how many of each widened family.
struct Quota {
    int like = 0;
    int eachWidened = 0;
};
constexpr Quota testQuota{31, 0};
constexpr Quota validationQuota{10, 3};
constexpr Quota trainingQuota{50, 8};

/// No input is in two of these. The two halves of the training runs teach a model and its twin.
struct Corpus {
    std::vector<Record> tests;
    std::vector<Record> validation;
    std::array<std::vector<Record>, 2> halves;

    std::array<std::vector<Record>*, 4> parts() { return {&tests, &validation, &halves[0], &halves[1]}; }
};

Records recordsOf(const std::vector<Record>& part)
{
    Records records;
    for (const Record& record : part)
        records.push_back(&record);
    return records;
}

/// Equal for two records whose inputs are alike to the eye.
std::vector<long> fingerprint(const Record& record, const Excitation& excitation)
{
    constexpr int points = 101;
    std::vector<long> levels;
    for (std::size_t j = 0; j < record.inputs.size(); ++j) {
        const double grain = excitation.levels(j, Family::Like).width() / 1000;
        for (int k = 0; k < points; ++k) {
            const double time = record.start + (record.stop - record.start) * (k + 0.37) / points;
            levels.push_back(std::lround(record.inputs[j].at(time) / grain));
        }
    }
    return levels;
}

Corpus drawCorpus(const Record& seen, const Excitation& excitation, Random random)
{
    std::vector<std::vector<long>> drawn{fingerprint(seen, excitation)};
    const auto drawPart = [&](const Quota& quota) {
        std::vector<Record> part;
        for (int attempt = 0; attempt < 20 * quota.like && std::ssize(part) < quota.like; ++attempt) {
            Record record = excitation.draw(Family::Like, random);
            if (auto print = fingerprint(record, excitation); std::ranges::find(drawn, print) == drawn.end()) {
                drawn.push_back(std::move(print));
                part.push_back(std::move(record));
            }
        }
        // Inputs that never move have no likes, so the nearest family stands in.
        while (std::ssize(part) < quota.like / 4) {
            part.push_back(excitation.draw(Family::Between, random));
            part.back().family = Family::Like;
        }
        for (int k = 0; k < quota.eachWidened; ++k) {
            for (const Family family : {Family::Beyond, Family::Between, Family::Retimed})
                part.push_back(excitation.draw(family, random));
        }
        return part;
    };
    return {drawPart(testQuota), drawPart(validationQuota), {drawPart(trainingQuota), drawPart(trainingQuota)}};
}

/// Leaves out the widened runs that the real block cannot do. Returns the widest family that it can always do.
Family runTruth(Corpus& corpus, const Oracle& oracle, int jobs, const Progress& progress)
{
    std::vector<Record*> all;
    for (auto* part : corpus.parts()) {
        for (Record& record : *part)
            all.push_back(&record);
    }
    std::atomic<int> done = 0;
    inParallel(all.size(), jobs, [&](std::size_t k) {
        progress.report(truthShare * done++ / static_cast<double>(all.size()), "Running the real block");
        try {
            oracle(*all[k]);
        } catch (const Error& error) {
            if (error.kind() == Error::Kind::Cancelled || all[k]->family == Family::Like)
                throw;
        }
    });
    const auto failed = [](const Record& record) { return record.outputs.empty(); };
    const bool beyondFails = std::ranges::any_of(
        all, [&](const Record* record) { return failed(*record) && record->family == Family::Beyond; });
    for (auto* part : corpus.parts())
        std::erase_if(*part, failed);
    return beyondFails ? Family::Between : Family::Beyond;
}

struct Fit {
    const Candidate* candidate = nullptr;
    std::size_t half = 0;
    Random random;
    Network network;
    Validation validation;
};

void runFits(std::span<Fit> fits, const Corpus& corpus, const Lesson& shared, int jobs, const Progress& progress)
{
    std::mutex mutex;
    double furthest = 0;
    inParallel(fits.size(), jobs, [&](std::size_t k) {
        Fit& fit = fits[k];
        Lesson lesson = shared;
        lesson.training = recordsOf(corpus.halves[fit.half]);
        lesson.progress = {progress.stop, [&](double fraction, const std::string& stage) {
                               const std::lock_guard lock(mutex);
                               furthest = std::max(furthest, fraction);
                               progress.report(truthShare + (0.97 - truthShare) * furthest, stage);
                           }};
        progress.throwIfCancelled();
        fit.network = fit.candidate->fit(lesson, fit.random);
        fit.validation = Validation(fit.network, lesson.validation);
    });
}

/// Of two that are accurate enough the faster wins, and otherwise the more accurate.
bool beats(const Fit& a, const Fit& b, double target)
{
    const auto rank = [&](const Fit& fit) {
        return std::pair(std::max(1.0, fit.validation.shortfall(target)), fit.validation.like.operations);
    };
    return rank(a) < rank(b);
}

Entrant entrantOf(const Fit& fit, bool chosen)
{
    const auto counted = [](int count, const std::string& noun) {
        return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
    };
    const std::string size = counted(fit.network.states(), "state") + ", " + counted(fit.network.units(), "unit");
    return {fit.candidate->name, fit.candidate->title + " (" + size + ")", fit.validation, chosen};
}

} // namespace

Learnt learn(const Record& seen, const Oracle& oracle, const LearnSettings& settings, const Progress& progress)
{
    Random random(settings.seed);
    const Excitation excitation(seen);
    Corpus corpus = drawCorpus(seen, excitation, random.fork());
    Learnt learnt;
    const Stopwatch truthTime;
    const Family widest = runTruth(corpus, oracle, settings.jobs, progress);
    learnt.truthSeconds = truthTime.seconds();

    Lesson lesson = lessonFrom(recordsOf(corpus.halves[0]), excitation);
    lesson.validation = recordsOf(corpus.validation);
    lesson.target = settings.target;
    for (auto* part : corpus.parts())
        inParallel(part->size(), settings.jobs, [&](std::size_t k) { chooseSamples((*part)[k], lesson.frame); });

    // The first candidate usually wins, so its twin is fitted alongside. Any other's waits until it has won.
    std::vector<Fit> fits;
    std::vector<Fit> twins;
    for (const Candidate& candidate : candidates()) {
        const Fit fit{&candidate, 0, random.fork()};
        const Fit twin{&candidate, 1, random.fork()};
        if (!settings.candidate.empty() && candidate.name != settings.candidate && candidate.fit != fitLinear)
            continue;
        fits.push_back(fit);
        (fits.size() == 1 ? fits : twins).push_back(twin);
    }
    runFits(fits, corpus, lesson, settings.jobs, progress);
    const std::size_t eligible = settings.candidate.empty() ? fits.size() : 2;
    const auto better = [&](const Fit& a, const Fit& b) { return beats(a, b, settings.target); };
    const Candidate* winner = std::ranges::min_element(std::span(fits).first(eligible), better)->candidate;
    std::erase_if(twins, [&](const Fit& twin) { return twin.candidate != winner; });
    runFits(twins, corpus, lesson, settings.jobs, {progress.stop});
    fits.insert(fits.end(), twins.begin(), twins.end());

    std::ranges::stable_sort(fits, better);
    for (const Candidate& candidate : candidates()) {
        const auto first = std::ranges::find(fits, &candidate, &Fit::candidate);
        if (first == fits.end())
            continue;
        learnt.entrants.push_back(entrantOf(*first, &candidate == winner));
        if (&candidate == winner) {
            learnt.guarded.network = first->network;
            learnt.guarded.twin = std::ranges::find(first + 1, fits.end(), winner, &Fit::candidate)->network;
        }
    }
    progress.report(0.97, "Finding the envelope");
    Evidence evidence{{&seen}, recordsOf(corpus.validation), widest, oracle, settings.jobs};
    for (const auto* part : {&corpus.validation, &corpus.halves[0], &corpus.halves[1]})
        std::ranges::copy(recordsOf(*part), std::back_inserter(evidence.runs));
    learnt.guarded.envelope = envelopeOf(learnt.guarded, evidence, excitation, settings.target);
    learnt.tests = std::move(corpus.tests);
    return learnt;
}

} // namespace understudy
