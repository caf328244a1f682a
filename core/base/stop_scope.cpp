#include "core/base/stop_scope.h"

#include "core/base/progress.h"

#include <utility>

namespace understudy {
namespace {

thread_local const StopScope* innermost = nullptr;

} // namespace

StopScope::StopScope(std::stop_token stop) : m_stop(std::move(stop)), m_outer(std::exchange(innermost, this)) {}

StopScope::~StopScope()
{
    innermost = m_outer;
}

void StopScope::check()
{
    if (innermost != nullptr && innermost->m_stop.stop_requested())
        Progress{innermost->m_stop}.throwIfCancelled();
}

} // namespace understudy
