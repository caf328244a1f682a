#include "core/study/analysis/slopes.h"

#include "core/base/text.h"
#include "core/compile/components.h"

namespace understudy {
namespace {

using Neighbours = std::vector<std::vector<int>>;

Neighbours neighboursIn(const Slopes& slopes, bool downstream)
{
    Neighbours neighbours(slopes.quantities.size());
    for (const Slopes::Entry& entry : slopes.entries)
        neighbours[downstream ? entry.column : entry.row].push_back(downstream ? entry.row : entry.column);
    return neighbours;
}

std::vector<bool> reachedFrom(std::vector<int> pending, const Neighbours& neighbours)
{
    std::vector<bool> reached(neighbours.size());
    while (!pending.empty()) {
        const int next = pending.back();
        pending.pop_back();
        if (!reached[next])
            pending.insert(pending.end(), neighbours[next].begin(), neighbours[next].end());
        reached[next] = true;
    }
    return reached;
}

} // namespace

std::vector<int> Slopes::ofKind(Quantity::Kind kind) const
{
    std::vector<int> found;
    for (int i = 0; i < std::ssize(quantities); ++i) {
        if (quantities[i].kind == kind)
            found.push_back(i);
    }
    return found;
}

Slopes Slopes::part(const std::vector<int>& kept) const
{
    Slopes result;
    std::vector<int> places(quantities.size(), -1);
    for (const int i : kept) {
        places[i] = static_cast<int>(result.quantities.size());
        result.quantities.push_back(quantities[i]);
    }
    for (const auto& [row, column, value] : entries) {
        if (places[row] >= 0 && places[column] >= 0)
            result.entries.push_back({places[row], places[column], value});
    }
    return result;
}

std::vector<bool> Slopes::betweenPorts() const
{
    std::vector<bool> marks = reachedFrom(ofKind(Quantity::Kind::Input), neighboursIn(*this, true));
    const std::vector<bool> seen = reachedFrom(ofKind(Quantity::Kind::Output), neighboursIn(*this, false));
    for (std::size_t i = 0; i < marks.size(); ++i)
        marks[i] = marks[i] && seen[i];
    return marks;
}

std::vector<Slopes> Slopes::feedbackGroups() const
{
    const Neighbours sources = neighboursIn(*this, false);
    std::vector<Slopes> groups;
    std::vector<std::pair<std::size_t, int>> places(quantities.size());
    ComponentFinder finder(quantities.size());
    for (int root = 0; root < std::ssize(quantities); ++root) {
        finder.visit(
            root, [&](int i, int k) { return k < std::ssize(sources[i]) ? sources[i][k] : -1; },
            [&](std::span<const int> members, bool /*isCycle*/) {
                Slopes& group = groups.emplace_back();
                for (const int i : members) {
                    places[i] = {groups.size() - 1, static_cast<int>(group.quantities.size())};
                    group.quantities.push_back(quantities[i]);
                }
            });
    }
    for (const auto& [row, column, value] : entries) {
        if (places[row].first == places[column].first)
            groups[places[row].first].entries.push_back({places[row].second, places[column].second, value});
    }
    return groups;
}

std::string Slopes::whyNotOneRate() const
{
    const auto first = std::ranges::find_if(quantities, &Quantity::isSampled);
    if (first == quantities.end())
        return {};
    const std::string ticking = first->block + " ticks every " + roundedText(first->seconds) + " s and ";
    for (const Quantity& other : quantities) {
        if (other.kind == Quantity::Kind::Delay)
            return ticking + other.block + " is a transport delay";
        if (other.isSampled() && std::abs(other.seconds / first->seconds - 1) > 1e-12)
            return ticking + other.block + " every " + roundedText(other.seconds) + " s";
    }
    return {};
}

} // namespace understudy
