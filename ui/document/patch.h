#pragma once

#include <utility>
#include <vector>

namespace understudy {

/// The difference between two lists. Applying it turns it into its own reverse.
template <typename Item>
struct Patch {
    std::vector<std::size_t> removeAt; ///< Ascending places in the list before.
    std::vector<std::size_t> insertAt; ///< Ascending places in the list after.
    std::vector<Item> inserted;

    /// Right for any two lists, and smallest where items were only changed, only added or only removed.
    static Patch between(const std::vector<Item>& before, const std::vector<Item>& after)
    {
        Patch patch;
        for (std::size_t from = 0, to = 0; from < before.size() || to < after.size();) {
            const std::size_t oldLeft = before.size() - from;
            const std::size_t newLeft = after.size() - to;
            if (oldLeft > 0 && newLeft > 0 && before[from] == after[to]) {
                ++from;
                ++to;
                continue;
            }
            if (oldLeft >= newLeft)
                patch.removeAt.push_back(from++);
            if (newLeft >= oldLeft) {
                patch.inserted.push_back(after[to]);
                patch.insertAt.push_back(to++);
            }
        }
        return patch;
    }

    bool isEmpty() const { return removeAt.empty() && insertAt.empty(); }

    void apply(std::vector<Item>& list)
    {
        std::vector<Item> result;
        std::vector<Item> removed;
        std::size_t next = 0;
        const auto insertDue = [&] {
            while (next < insertAt.size() && insertAt[next] == result.size())
                result.push_back(std::move(inserted[next++]));
        };
        for (std::size_t i = 0; i < list.size(); ++i) {
            insertDue();
            const bool leaves = removed.size() < removeAt.size() && removeAt[removed.size()] == i;
            (leaves ? removed : result).push_back(std::move(list[i]));
        }
        insertDue();
        list = std::move(result);
        inserted = std::move(removed);
        std::swap(removeAt, insertAt);
    }

    /// Makes this lead from `list` to where `first`, and then this, led.
    void follow(Patch first, const std::vector<Item>& list)
    {
        std::vector<Item> end = list;
        first.apply(end);
        apply(end);
        *this = between(list, end);
    }
};

} // namespace understudy
