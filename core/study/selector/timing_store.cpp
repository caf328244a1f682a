#include "core/store/bytes.h"
#include "core/store/library.h"
#include "core/study/selector/timings.h"

namespace understudy {
namespace {

const std::string diagonalSubject = "diagonal strength";
const std::string diagonalLayout = "strength gauss gauss_seidel converged";

std::string layoutOf(const ClassInfo& info)
{
    std::string layout;
    for (const auto names : {info.features, info.methods}) {
        for (const std::string_view name : names)
            layout.append(name).append(" ");
    }
    return layout;
}

Library::Timings pack(const ClassTimings& timings)
{
    ByteWriter writer;
    writer.put(timings.sampling.seed);
    writer.put(timings.sampling.every);
    writer.put(timings.sampling.heldOutOnly);
    writer.put<std::uint64_t>(timings.contests.size());
    for (const Contest& contest : timings.contests) {
        writer.putList(contest.specimen);
        writer.put(contest.heldOut);
        writer.putList(contest.problem);
        writer.put(contest.size);
        writer.putList(contest.features);
        writer.putList(contest.seconds);
        writer.put(contest.choosingSeconds);
        writer.put(contest.allowed);
    }
    const ClassInfo info = infoOf(timings.problemClass);
    return {std::string(info.name), layoutOf(info), writer.bytes()};
}

} // namespace

void storeTimings(Library& library, std::span<const ClassTimings> timings, std::span<const DiagonalTiming> diagonals)
{
    std::vector<Library::Timings> packed;
    for (const ClassTimings& ofClass : timings)
        packed.push_back(pack(ofClass));
    if (!diagonals.empty()) {
        ByteWriter writer;
        writer.putList(diagonals);
        packed.push_back({diagonalSubject, diagonalLayout, writer.bytes()});
    }
    library.storeTimings(packed);
}

std::optional<ClassTimings> storedTimings(Library& library, ProblemClass problemClass)
{
    const ClassInfo info = infoOf(problemClass);
    const std::optional<std::string> bytes = library.findTimings(std::string(info.name), layoutOf(info));
    if (!bytes)
        return std::nullopt;
    ByteReader reader(*bytes);
    ClassTimings timings{problemClass, {reader.get<std::uint64_t>(), reader.get<int>(), reader.get<bool>()}};
    for (auto count = reader.get<std::uint64_t>(); count > 0; --count)
        timings.contests.push_back({.problemClass = problemClass,
                                    .specimen = reader.getText(),
                                    .heldOut = reader.get<bool>(),
                                    .problem = reader.getText(),
                                    .size = reader.get<int>(),
                                    .features = reader.getList<double>(),
                                    .seconds = reader.getList<double>(),
                                    .choosingSeconds = reader.get<double>(),
                                    .allowed = reader.get<unsigned>()});
    return timings;
}

std::vector<DiagonalTiming> storedDiagonals(Library& library)
{
    const std::optional<std::string> bytes = library.findTimings(diagonalSubject, diagonalLayout);
    return bytes ? ByteReader(*bytes).getList<DiagonalTiming>() : std::vector<DiagonalTiming>();
}

} // namespace understudy
