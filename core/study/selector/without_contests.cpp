#include "core/study/selector/timings.h"

namespace understudy {

// A class without a contest of its own has no problems to offer.

[[gnu::weak]] std::vector<Contest> algebraContests(const Diagram&, const Registry&, const Progress&)
{
    return {};
}
[[gnu::weak]] std::vector<Contest> odeContests(const Diagram&, const Registry&, const Progress&)
{
    return {};
}
[[gnu::weak]] int specimenCount()
{
    return 0;
}
[[gnu::weak]] Specimen makeSpecimen(int, std::uint64_t)
{
    return {};
}

} // namespace understudy
