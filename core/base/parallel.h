#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>
#include <vector>

namespace understudy {

/// Calls work(0) … work(count − 1) on up to `jobs` threads (0 for all cores), starting them in that order.
/// After an exception no more are started, and that of the lowest index is thrown.
template <typename Work>
void inParallel(std::size_t count, int jobs, Work work)
{
    const std::size_t threads = std::min<std::size_t>(count, jobs > 0 ? jobs : std::thread::hardware_concurrency());
    std::vector<std::exception_ptr> failures(count);
    std::atomic<std::size_t> next = 0;
    const auto serve = [&] {
        for (std::size_t index = next++; index < count; index = next++) {
            try {
                work(index);
            } catch (...) {
                failures[index] = std::current_exception();
                next = count;
            }
        }
    };
    {
        std::vector<std::jthread> helpers;
        for (std::size_t k = 1; k < threads; ++k)
            helpers.emplace_back(serve);
        serve();
    }
    for (const std::exception_ptr& failure : failures) {
        if (failure)
            std::rethrow_exception(failure);
    }
}

} // namespace understudy
