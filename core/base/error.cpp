#include "core/base/error.h"

#include "core/base/text.h"

namespace understudy {
namespace {

std::string describe(const Place& place, const std::string& cause)
{
    std::string where = place.block;
    if (place.time)
        where += (where.empty() ? "at t = " : " at t = ") + roundedText(*place.time, 9);
    return (place.file.empty() ? "" : place.file + ": ") + (where.empty() ? "" : where + ": ") + cause;
}

} // namespace

Error::Error(Place place, std::string cause, Kind kind)
    : std::runtime_error(describe(place, cause)), m_place(std::move(place)), m_cause(std::move(cause)), m_kind(kind)
{
}

Error Error::within(const Place& outer) const
{
    return {{m_place.file.empty() ? outer.file : m_place.file, m_place.block.empty() ? outer.block : m_place.block,
             m_place.time ? m_place.time : outer.time},
            m_cause,
            m_kind};
}

} // namespace understudy
