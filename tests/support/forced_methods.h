#pragma once

#include "core/select/weights.h"

namespace understudy::testing {

/// While it lives, the selector takes one method of a class wherever that is allowed.
class ForcedMethod {
public:
    template <class Method>
    ForcedMethod(ProblemClass problemClass, Method method) : m_before(currentSelector())
    {
        auto selector = std::make_shared<Selector>(*m_before);
        MethodNetwork& network = selector->of(problemClass) = MethodNetwork::untrained(problemClass);
        for (Perceptron& pair : network.perceptrons)
            pair.bias = pair.first == static_cast<int>(method) ? -5 : pair.second == static_cast<int>(method) ? 5 : 0;
        useSelector(std::move(selector));
    }
    ForcedMethod(const ForcedMethod&) = delete;
    ForcedMethod& operator=(const ForcedMethod&) = delete;
    ~ForcedMethod() { useSelector(m_before); }

private:
    std::shared_ptr<const Selector> m_before;
};

} // namespace understudy::testing
