#include "core/surrogate/measured/mean_network.h"

#include <algorithm>

namespace understudy {
namespace {

/// Calls `link(in member, in mean, share)` for each number of member `index`, which has that share in the mean.
template <typename Member, typename Mean, typename Link>
void linkWeights(Member& member, Mean& mean, int index, Link link)
{
    const int firstState = index * member.states();
    const auto share = static_cast<float>(member.states()) / static_cast<float>(mean.states());
    const auto argument = [&](int j) {
        return j + (j < member.states() ? firstState : mean.states() - member.states());
    };
    for (int f = 0; f < member.features(); ++f) {
        const bool isUnit = f < member.units();
        const int feature = isUnit ? index * member.units() + f : mean.units() + argument(f - member.units());
        for (int j = 0; j < member.arguments() && isUnit; ++j)
            link(member.inner[j][f], mean.inner[argument(j)][feature], 1.F);
        for (int i = 0; i < member.states(); ++i)
            link(member.rate[i][f], mean.rate[firstState + i][feature], 1.F);
        for (int o = 0; o < member.outputs(); ++o)
            link(member.readout[o][f], mean.readout[o][feature], share);
    }
    for (int i = 0; i < member.states(); ++i)
        link(member.initial[i], mean.initial[firstState + i], 1.F);
}

Network blankLike(const Network& other, int states, int units)
{
    Network network(other.frame, states, units);
    network.tolerance = other.tolerance;
    network.readout = Weights(network.outputs(), network.features());
    return network;
}

/// Every member gets the whole of the read-out's terms in the inputs, which the mean has added up.
Network memberOf(const Network& mean, int index, int count)
{
    Network member = blankLike(mean, mean.states() / count, mean.units() / count);
    linkWeights(member, mean, index, [](float& own, float shared, float share) { own = shared / share; });
    const int direct = member.inputs() + 1;
    for (int o = 0; o < member.outputs(); ++o)
        std::copy_n(mean.readout[o] + mean.features() - direct, direct, member.readout[o] + member.features() - direct);
    return member;
}

} // namespace

Network meanOf(const std::vector<Network>& members)
{
    const Network& first = members.front();
    const auto count = static_cast<int>(members.size());
    if (count == 1)
        return first;
    Network mean = blankLike(first, count * first.states(), count * first.units());
    for (int k = 0; k < count; ++k)
        linkWeights(members[k], mean, k, [](float own, float& shared, float share) { shared += own * share; });
    return mean;
}

std::vector<Network> membersOf(const Network& mean)
{
    for (int count = mean.states() / mean.outputs(); count > 1 && mean.hasReadout(); --count) {
        // In a member, each output is a state of its own plus other terms.
        if (mean.states() % count != 0 || mean.units() % count != 0 ||
            mean.readout[0][mean.units()] != 1 / static_cast<float>(count))
            continue;
        std::vector<Network> members;
        for (int k = 0; k < count; ++k)
            members.push_back(memberOf(mean, k, count));
        const Network again = meanOf(members);
        if (again.inner == mean.inner && again.rate == mean.rate)
            return members;
    }
    return {mean};
}

} // namespace understudy
