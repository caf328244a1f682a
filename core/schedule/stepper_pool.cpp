#include "core/schedule/stepper_pool.h"

#include <algorithm>

namespace understudy {

std::unique_ptr<StepperPool::Entry> StepperPool::take(const SelfSteppingBlock& block,
                                                      const std::vector<double>& parameters, double rtol,
                                                      const Progress& progress)
{
    std::unique_ptr<Entry> entry;
    const auto fits = [&](const Entry& idle) { return idle.parameters == parameters && idle.rtol == rtol; };
    {
        const std::scoped_lock lock(m_mutex);
        auto found =
            std::ranges::find_if(m_idle, [&](const auto& idle) { return idle->block == &block && fits(*idle); });
        // One with other settings is taken out too and closed, so that a sweep does not pile them up.
        if (found == m_idle.end())
            found = std::ranges::find_if(m_idle, [&](const auto& idle) { return idle->block == &block; });
        if (found != m_idle.end()) {
            entry = std::move(*found);
            m_idle.erase(found);
        }
    }
    if (entry && fits(*entry)) {
        entry->progress = progress;
        return entry;
    }
    entry = std::make_unique<Entry>(Entry{&block, parameters, rtol, progress});
    entry->stepper = block.open({entry->parameters, rtol, entry->progress});
    return entry;
}

void StepperPool::giveBack(std::unique_ptr<Entry> entry)
{
    entry->progress = {};
    const std::scoped_lock lock(m_mutex);
    m_idle.push_back(std::move(entry));
}

} // namespace understudy
