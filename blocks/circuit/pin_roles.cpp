#include "blocks/circuit/pin_roles.h"

#include "blocks/circuit/card_parts.h"

#include <QRegularExpression>

#include <algorithm>
#include <set>

namespace understudy {
namespace {

bool matches(const std::string& pin, const QString& pattern)
{
    return QRegularExpression(QRegularExpression::anchoredPattern(pattern))
        .match(QString::fromStdString(pin))
        .hasMatch();
}

std::optional<double> usualVolts(const std::string& pin)
{
    if (matches(pin, "0|[adp]?gnd.*|ground|[ad]?vss.*|vgnd|vnb|sub"))
        return 0;
    if (matches(pin, "[ad]?vdd.*|vpwr|vpb"))
        return 1.8;
    if (matches(pin, R"(a?vee.*|(v|vs|vcc)-|vneg)"))
        return -5;
    if (matches(pin, R"(a?vcc.*|vs?\+|vpos)"))
        return 5;
    return {};
}

} // namespace

std::vector<SubcircuitHead> listSubcircuits(const std::filesystem::path& file)
{
    std::vector<SubcircuitHead> heads;
    std::set<std::string> parts;
    int depth = 0;
    const auto cards = readNetlist(file);
    for (const Card& card : *cards) {
        const std::string keyword = card.keyword();
        if (keyword == ".ends") {
            depth = std::max(depth - 1, 0);
        } else if (depth > 0 && keyword.starts_with('x')) {
            parts.insert(CardParts(card.text).words.back());
        } else if (keyword == ".subckt" && ++depth == 1) {
            const CardParts head(card.text);
            // As in ngspice, the first of a name counts.
            if (head.words.size() < 2 || std::ranges::count(heads, head.words[1], &SubcircuitHead::name) > 0)
                continue;
            heads.push_back({head.words[1], {head.words.begin() + 2, head.words.end()}});
            for (const CardParts::Setting& setting : head.settings)
                heads.back().defaults.emplace_back(setting.name, setting.value);
        }
    }
    for (SubcircuitHead& head : heads)
        head.isPart = parts.contains(head.name);
    return heads;
}

PinRoles guessRoles(const std::vector<std::string>& pins)
{
    PinRoles roles;
    for (const std::string& pin : pins) {
        if (const std::optional<double> volts = usualVolts(pin))
            roles.supplies.emplace_back(pin, *volts);
        else
            (matches(pin, R"(.*out.*|(v?o[pn]?|[xyzq]|q_?[bn]|zn|sum|co)_?\d*)") ? roles.outputs : roles.inputs)
                .push_back(pin);
    }
    if (roles.outputs.empty() && !roles.inputs.empty()) {
        roles.outputs.push_back(roles.inputs.back());
        roles.inputs.pop_back();
    }
    return roles;
}

} // namespace understudy
