#include "core/select/chooser.h"

#include "core/select/weights.h"

#include <utility>

namespace understudy {
namespace {

constexpr std::size_t mostDecisions = 5000;

} // namespace

Chooser::Chooser(ProblemClass problemClass, DecisionLog* log, std::string system)
    : m_class(problemClass), m_selector(currentSelector()), m_log(log), m_system(std::move(system))
{
}

int Chooser::choose(std::span<const double> features, double time, unsigned allowed)
{
    const MethodNetwork& network = m_selector->of(m_class);
    const Scores scores = network.scores(features, allowed);
    if (Decision* decision = changeTo(network.winner(scores), time)) {
        decision->features.assign(features.begin(), features.end());
        decision->scores.assign(scores.begin(), scores.begin() + network.methods);
    }
    return m_method;
}

void Chooser::overrule(int method, double time, std::string_view reason)
{
    if (Decision* decision = changeTo(method, time))
        decision->reason = reason;
}

Decision* Chooser::changeTo(int method, double time)
{
    if (std::exchange(m_method, method) == method || m_log == nullptr)
        return nullptr;
    if (m_log->decisions.size() >= mostDecisions) {
        ++m_log->omitted;
        return nullptr;
    }
    return &m_log->decisions.emplace_back(Decision{m_class, m_system, time, method});
}

} // namespace understudy
