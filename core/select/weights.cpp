#include "core/select/weights.h"

#include "core/base/error.h"
#include "core/base/text.h"

#include <charconv>
#include <cmath>
#include <mutex>

namespace understudy {
namespace {

constexpr std::string_view heading = "understudy selector";

/// Goes through the fields of a text in the order in which weightsText() wrote them.
class FieldReader {
public:
    explicit FieldReader(std::string_view text) : m_rest(text) {}

    void expect(std::string_view word)
    {
        if (next() != word)
            throw damaged();
    }

    void expectName(std::string_view name)
    {
        if (next() != name)
            throw outdated();
    }

    double number()
    {
        const std::string_view field = next();
        double value = 0;
        const auto [end, error] = std::from_chars(field.data(), field.data() + field.size(), value);
        if (error != std::errc() || end != field.data() + field.size() || !(std::abs(value) < 1e100))
            throw damaged();
        return value;
    }

    void expectEnd() const
    {
        if (!m_rest.empty())
            throw damaged();
    }

    static Error damaged() { return Error("the weights are damaged"); }
    static Error outdated() { return Error("the weights were trained for other methods or features than these"); }

private:
    std::string_view next()
    {
        const std::size_t end = m_rest.find_first_of("\t\n");
        if (end == std::string_view::npos)
            throw damaged();
        const std::string_view field = m_rest.substr(0, end);
        m_rest.remove_prefix(end + 1);
        return field;
    }

    std::string_view m_rest;
};

MethodNetwork readNetwork(ProblemClass problemClass, FieldReader& fields)
{
    const ClassInfo info = infoOf(problemClass);
    fields.expect(heading);
    if (fields.number() > weightsFormat)
        throw Error("the weights are of a newer version of Understudy");
    fields.expect(info.name);
    MethodNetwork network = MethodNetwork::untrained(problemClass);
    for (std::size_t k = 0; k < info.features.size(); ++k) {
        fields.expectName("feature");
        fields.expectName(info.features[k]);
        network.scales[k] = {fields.number(), fields.number()};
        if (network.scales[k].halfRange <= 0)
            throw FieldReader::damaged();
    }
    for (Perceptron& pair : network.perceptrons) {
        fields.expectName("pair");
        fields.expectName(info.methods[pair.first]);
        fields.expectName(info.methods[pair.second]);
        pair.bias = fields.number();
        for (double& weight : pair.weights)
            weight = fields.number();
    }
    fields.expectName("end");
    return network;
}

/// A class whose features have changed since its file was written must still run, in order to be trained again.
MethodNetwork shippedNetwork(ProblemClass problemClass)
{
    try {
        return parseNetwork(problemClass, shippedWeights(problemClass));
    } catch (const Error&) {
        return MethodNetwork::untrained(problemClass);
    }
}

std::mutex currentMutex;
std::shared_ptr<const Selector> current;

} // namespace

std::string weightsText(const MethodNetwork& network)
{
    const ClassInfo info = infoOf(network.problemClass);
    std::string text(heading);
    const auto add = [&](std::string_view field) { text.append("\t").append(field); };
    add(std::to_string(weightsFormat));
    add(info.name);
    for (std::size_t k = 0; k < info.features.size(); ++k) {
        text += "\nfeature";
        add(info.features[k]);
        add(exactText(network.scales[k].centre));
        add(exactText(network.scales[k].halfRange));
    }
    for (const Perceptron& pair : network.perceptrons) {
        text += "\npair";
        add(info.methods[pair.first]);
        add(info.methods[pair.second]);
        add(exactText(pair.bias));
        for (const double weight : pair.weights)
            add(exactText(weight));
    }
    return text + "\nend\n";
}

std::string weightsText(const Selector& selector)
{
    std::string text;
    for (const MethodNetwork& network : selector.networks)
        text += weightsText(network);
    return text;
}

MethodNetwork parseNetwork(ProblemClass problemClass, std::string_view text)
{
    FieldReader fields(text);
    MethodNetwork network = readNetwork(problemClass, fields);
    fields.expectEnd();
    return network;
}

Selector parseSelector(std::string_view text)
{
    FieldReader fields(text);
    Selector selector;
    for (const ProblemClass problemClass : problemClasses)
        selector.of(problemClass) = readNetwork(problemClass, fields);
    fields.expectEnd();
    return selector;
}

std::shared_ptr<const Selector> shippedSelector()
{
    static const std::shared_ptr<const Selector> shipped = [] {
        auto selector = std::make_shared<Selector>();
        for (const ProblemClass problemClass : problemClasses)
            selector->of(problemClass) = shippedNetwork(problemClass);
        return selector;
    }();
    return shipped;
}

std::shared_ptr<const Selector> currentSelector()
{
    const std::lock_guard lock(currentMutex);
    return current ? current : shippedSelector();
}

void useSelector(std::shared_ptr<const Selector> selector)
{
    const std::lock_guard lock(currentMutex);
    current = std::move(selector);
}

} // namespace understudy
