#include "core/study/analysis/poles.h"

#include "core/base/text.h"

#include <algorithm>
#include <array>
#include <numbers>
#include <set>

namespace understudy {
namespace {

using Kind = Quantity::Kind;
using Roots = std::vector<std::complex<double>>;

constexpr int delayOrder = 30;
constexpr double resolvedPhase = 25; ///< Up to |s|·delay of this, that order gives poles to four digits or more.

std::string blocksOf(const Slopes& group)
{
    std::set<std::string> blocks;
    for (const Quantity& quantity : group.quantities)
        blocks.insert(quantity.block);
    return listed({blocks.begin(), blocks.end()});
}

/// Each delay holds its past as a sum of Legendre polynomials, which is a Padé approximation that scales well.
Roots withDelays(const Slopes& group)
{
    std::vector<int> first;
    int size = 0;
    for (const Quantity& quantity : group.quantities) {
        first.push_back(size);
        size += quantity.kind == Kind::Delay ? delayOrder : 1;
    }
    first.push_back(size);
    const auto sign = [](int k) { return k % 2 == 0 ? 1 : -1; };
    std::vector<Slopes::Entry> entries;
    for (const auto& [row, column, value] : group.entries) {
        const Quantity& target = group.quantities[row];
        for (int i = 0; i < first[row + 1] - first[row]; ++i) {
            const double weight = target.kind == Kind::Delay ? (2 * i + 1) * sign(i) / target.seconds : 1;
            for (int j = first[column]; j < first[column + 1]; ++j)
                entries.push_back({first[row] + i, j, weight * value});
        }
    }
    for (const int delay : group.ofKind(Kind::Delay)) {
        for (int i = 0; i < delayOrder; ++i) {
            for (int j = 0; j < delayOrder; ++j)
                entries.push_back({first[delay] + i, first[delay] + j,
                                   -(2 * i + 1) * (i < j ? 1 : sign(i - j)) / group.quantities[delay].seconds});
        }
    }
    return eigenvalues(size, entries);
}

Roots withTicks(const Slopes& group)
{
    Slopes ticking = fromTickToTick(group);
    const int size = static_cast<int>(ticking.quantities.size());
    for (int i = 0; i < size; ++i)
        ticking.entries.push_back({i, i, -1});
    Roots roots;
    for (const auto& change : eigenvalues(size, ticking.entries)) {
        if (std::abs(1.0 + change) < 1e-7) // It is gone after a tick, and has no place in the s-plane.
            continue;
        std::complex<double> exponent = std::log(1.0 + change);
        if (std::abs(exponent.real()) < 1e-14)
            exponent.real(0);
        roots.push_back(exponent / ticking.quantities[0].seconds);
    }
    return roots;
}

class PoleFinder {
public:
    void add(const Slopes& group)
    {
        if (group.entries.empty() && group.quantities[0].kind != Kind::State)
            return;
        if (const std::string obstacle = group.whyNotOneRate(); !obstacle.empty()) {
            judge(Stability::Unknown, "Stability is not known: in one loop, " + obstacle + ".");
            return;
        }
        Roots roots =
            std::ranges::any_of(group.quantities, &Quantity::isSampled) ? withTicks(group) : withDelays(group);
        dropUnresolved(group, roots);
        for (const auto& s : roots) {
            m_poles.all.push_back({s});
            if (s.real() > m_fastestGrowth) {
                m_fastestGrowth = s.real();
                m_poles.stability = Stability::Unstable;
                m_poles.verdict = "Unstable: a small disturbance of " + blocksOf(group) + " doubles every " +
                                  roundedText(std::numbers::ln2 / s.real(), 3) + " s.";
            } else if (s.real() == 0 && m_poles.stability < Stability::Marginal) {
                judge(Stability::Marginal,
                      "Marginal: a small disturbance of " + blocksOf(group) + " does not die away.");
            }
        }
    }

    Poles take()
    {
        std::ranges::sort(m_poles.all, {}, [](const Pole& pole) {
            return std::tuple(-pole.s.real(), std::abs(pole.s.imag()), -pole.s.imag());
        });
        return std::move(m_poles);
    }

private:
    void judge(Stability stability, std::string verdict)
    {
        if (stability > m_poles.stability) {
            m_poles.stability = stability;
            m_poles.verdict = std::move(verdict);
        }
    }

    void dropUnresolved(const Slopes& group, Roots& roots)
    {
        const std::vector<int> delays = group.ofKind(Kind::Delay);
        if (delays.empty())
            return;
        const auto lengthOf = [&](int i) { return group.quantities[i].seconds; };
        const Quantity& longest = group.quantities[std::ranges::max(delays, {}, lengthOf)];
        const Pole limit{resolvedPhase / longest.seconds};
        const auto isUnresolved = [&](auto s) { return std::abs(s) > limit.s.real() && s.real() <= 0; };
        const Slopes opened = group.part(group.ofKind(Kind::State));
        const auto ringsUnseen = [&](auto s) { return isUnresolved(s) && Pole{s}.damping() < 0.3; };
        if (std::ranges::any_of(withDelays(opened), ringsUnseen))
            judge(Stability::Unknown,
                  "Stability is not known: the loop through " + longest.block + " rings many times within its delay.");
        std::erase_if(roots, isUnresolved);
        m_poles.notes.push_back("The loop through " + longest.block + " has infinitely many poles. Those up to " +
                                roundedText(limit.hertz(), 3) + " Hz were found.");
    }

    Poles m_poles{.verdict = "Stable: every small disturbance dies away."};
    double m_fastestGrowth = 0;
};

} // namespace

double Pole::hertz() const
{
    return std::abs(s) / (2 * std::numbers::pi);
}

std::string nameOf(Stability stability)
{
    constexpr std::array names{"stable", "marginal", "unknown", "unstable"};
    return names.at(static_cast<std::size_t>(stability));
}

Poles polesOf(const Slopes& slopes, const Progress& progress)
{
    PoleFinder finder;
    for (const Slopes& group : slopes.feedbackGroups()) {
        progress.throwIfCancelled();
        finder.add(group);
    }
    return finder.take();
}

} // namespace understudy
