#include "blocks/circuit/dialects.h"

#include "blocks/circuit/card_parts.h"
#include "core/base/text.h"

#include <QRegularExpression>

#include <algorithm>

namespace understudy {
namespace {

using Texts = std::vector<std::string>;

constexpr auto npos = std::string::npos;
constexpr int deepestNesting = 200;
constexpr std::size_t longestExpression = std::size_t{4} << 20;
constexpr std::string_view nameLetters = "abcdefghijklmnopqrstuvwxyz0123456789_";
/// Ratings and part numbers, which no simulator uses.
constexpr std::string_view modelNotes[] = {"mfg",  "type", "iave",     "vpk", "ipk",
                                           "diss", "vceo", "icrating", "dev", "lot"};
constexpr std::string_view passiveNotes[] = {"mfg", "type", "pn", "tol", "pwr", "v", "irms", "ipk"};

std::string replaced(const std::string& text, const QRegularExpression& pattern, const QString& by)
{
    return QString::fromStdString(text).replace(pattern, by).toStdString();
}

std::string clamped(const std::string& x, const std::string& a, const std::string& b)
{
    return "max(min(" + x + ",max(" + a + ',' + b + ")),min(" + a + ',' + b + "))";
}

/// `a` holds the argument, then x and y of each point. The ends are held.
std::string tableLookup(const Texts& a)
{
    std::string sum = a[2];
    for (std::size_t i = 1; i + 3 < a.size() && sum.size() < longestExpression; i += 2) {
        const std::string share =
            a[i] == a[i + 2] ? '(' + a[0] + '>' + a[i] + ')'
                             : '(' + clamped(a[0], a[i], a[i + 2]) + '-' + a[i] + ")/(" + a[i + 2] + '-' + a[i] + ')';
        sum += "+(" + a[i + 3] + '-' + a[i + 1] + ")*" + share;
    }
    return sum;
}

class Translation {
public:
    Translation(const Card& card, const Definitions& visible) : m_card(card), m_visible(visible) {}

    Texts cards() const
    {
        const std::string keyword = m_card.keyword();
        Texts result = keyword == ".model" ? model() : keyword.starts_with('.') ? statement() : element();
        for (std::string& text : result) {
            // The first word is never a call.
            const std::size_t head = std::min(text.find(' '), text.size());
            text = text.substr(0, head) + withKnownFunctions(text.substr(head), 0);
        }
        return result;
    }

private:
    std::optional<std::string> call(const std::string& name, const Texts& a) const
    {
        if (name == "if" && a.size() == 3)
            return "ternary_fcn(" + a[0] + ">0.5," + a[1] + ',' + a[2] + ')';
        if (name == "limit" && a.size() == 3)
            return clamped(a[0], a[1], a[2]);
        if (name == "table" && a.size() >= 3 && a.size() % 2 == 1)
            return tableLookup(a);
        if (name == "pow" && a.size() == 2)
            return a[0] + "**" + a[1];
        // Only in ngspice's own B sources does pwr() keep the sign.
        if (name == "pwr" && a.size() == 2 && (m_card.vendorDialect || !m_card.text.starts_with('b')))
            return "abs" + a[0] + "**" + a[1];
        if (name == "pwrs" && a.size() == 2)
            return "sgn" + a[0] + "*abs" + a[0] + "**" + a[1];
        if (name == "hypot" && a.size() == 2)
            return "sqrt(" + a[0] + '*' + a[0] + '+' + a[1] + '*' + a[1] + ')';
        if (a.size() != 1)
            return {};
        if (name == "int")
            return "sgn" + a[0] + "*floor(abs" + a[0] + ')';
        if (name == "stp")
            return a[0] + ">0";
        if (name == "buf" || name == "inv")
            return a[0] + (name == "buf" ? ">0.5" : "<=0.5");
        if (name == "round" || name == "arctan")
            return (name == "round" ? "nint" : "atan") + a[0];
        return {};
    }

    std::string withKnownFunctions(std::string_view text, int depth) const
    {
        std::string result;
        for (std::size_t open = text.find('('); open != npos; open = text.find('(')) {
            const std::size_t close = closingBracket(text, open);
            if (close == npos)
                m_card.refuse("a parenthesis is not closed");
            if (depth == deepestNesting || result.size() > longestExpression)
                m_card.refuse("the expression exceeds the limit of 200 levels or 4 MB");
            const std::string_view before = text.substr(0, text.substr(0, open).find_last_not_of(' ') + 1);
            const std::size_t first = before.find_last_not_of(nameLetters) + 1;
            const std::string name(before.substr(first));
            const std::string inside = withKnownFunctions(text.substr(open + 1, close - open - 1), depth + 1);
            Texts arguments = splitOutsideBrackets(inside, ",");
            std::ranges::transform(arguments, arguments.begin(), term);
            const std::optional<std::string> known = m_visible.function(name) ? std::nullopt : call(name, arguments);
            result += known ? std::string(before.substr(0, first)) + '(' + *known + ')'
                            : std::string(text.substr(0, open + 1)) + inside + ')';
            text.remove_prefix(close + 1);
        }
        return result.append(text);
    }

    static std::string withKnownOperators(const std::string& text)
    {
        static const QRegularExpression single(R"((?<![&|])([&|])(?![&|]))");
        return replaced(text, single, R"(\1\1)");
    }

    Texts statement() const
    {
        const std::string keyword = m_card.keyword();
        if (keyword == ".func")
            return {withKnownOperators(m_card.text)};
        if (keyword != ".param" && keyword != ".subckt")
            return {m_card.text};
        CardParts parts(m_card.text);
        for (auto& [name, value] : parts.settings) {
            if (value.find_first_of(" (") != npos && !value.starts_with('"'))
                value = '{' + term(withKnownOperators(value)) + '}';
        }
        return {parts.text()};
    }

    /// With what it inherits as "a kind of" another, and with the type that ngspice is given.
    CardParts modelParts(const Card& card, int depth = 0) const
    {
        static const QRegularExpression tolerance(R"( (dev|lot)\b.*)");
        CardParts parts(card.text);
        if (parts.words.size() < 3)
            card.refuse("a .model needs a name and a type");
        for (auto& [name, value] : parts.settings) {
            if (value.find(' ') != npos)
                value = replaced(value, tolerance, "");
        }
        if (parts.words[2].starts_with("ako:")) {
            const std::string name = parts.words[2] == "ako:"
                                         ? parts.words[std::min<std::size_t>(3, parts.words.size() - 1)]
                                         : parts.words[2].substr(4);
            const Card* base = m_visible.model(name);
            if (!base || depth == deepestNesting)
                card.refuse("there is no model " + inQuotes(name) + " to inherit from");
            CardParts heir = modelParts(*base, depth + 1);
            heir.words[1] = parts.words[1];
            for (const auto& [key, value] : parts.settings)
                heir.set(key, value);
            return heir;
        }
        std::string& type = parts.words[2];
        if (type == "d" && (parts.find("ron") || parts.find("roff") || parts.find("vfwd")))
            type = "sidiode";
        else if ((type == "vswitch" && parts.find("vt")) || (type == "iswitch" && parts.find("it")))
            type = type == "vswitch" ? "sw" : "csw";
        else if (type == "lpnp")
            type = "pnp";
        if (type == "sw" && parts.find("vh").value_or("").starts_with('-')) { // LTspice's smooth switch.
            const std::string middle = term(parts.find("vt").value_or("0"));
            const std::string half = term(parts.find("vh").value_or("0"));
            type = "vswitch";
            parts.set("von", middle + '-' + half);
            parts.set("voff", middle + '+' + half);
            parts.set("roff", parts.find("roff").value_or("1e12"));
        }
        return parts;
    }

    Texts model() const
    {
        CardParts parts = modelParts(m_card);
        const std::string type = parts.words[2];
        if (type == "vswitch" || type == "iswitch")
            return {}; // Their elements become sources.
        for (const std::string_view note : modelNotes) {
            // A note may be followed by a flag, such as `pchan`.
            if (const auto value = parts.take(note); value && value->ends_with("chan"))
                parts.words.push_back(value->substr(value->rfind(' ') + 1));
        }
        if (type == "sidiode") {
            parts.set("ron", parts.find("ron").value_or("1"));
            parts.set("roff", parts.find("roff").value_or("1e12"));
        }
        if (type.ends_with("mos") && parts.find("level") == "7")
            parts.set("level", "8"); // BSIM3
        return {parts.text()};
    }

    std::optional<CardParts> modelNamed(const std::string& name) const
    {
        const Card* card = m_visible.model(name);
        return card ? std::optional(modelParts(*card)) : std::nullopt;
    }

    Texts element() const
    {
        CardParts parts(m_card.text);
        const char letter = m_card.text[0];
        const std::size_t needed = letter == 'x' ? 2 : letter == 'v' || letter == 'i' || letter == 'a' ? 3 : 4;
        if (parts.words.size() + std::min<std::size_t>(parts.settings.size(), 1) < needed)
            m_card.refuse(inQuotes(parts.words[0]) + " lacks a node or its value");
        switch (letter) {
        case 'r':
        case 'c':
        case 'l':
            return passive(parts);
        case 'v':
            return parts.find("rser") || parts.find("cpar") ? withParasitics(parts) : Texts{m_card.text};
        case 'b':
        case 'e':
        case 'g':
            return {withKnownOperators(source(parts))};
        case 's':
        case 'w':
            return {controlledSwitch(parts)};
        case 'd':
        case 'j':
        case 'q':
            return {semiconductor(parts)};
        case 'x':
            return {parts.text()};
        default:
            return {m_card.text};
        }
    }

    Texts passive(CardParts parts) const
    {
        for (const std::string_view note : passiveNotes)
            parts.take(note);
        const Texts coefficients = splitOutsideBrackets(parts.take("tc").value_or(""), " ");
        for (std::size_t i = 0; i < coefficients.size(); ++i)
            parts.set("tc" + std::to_string(i + 1), coefficients[i]);
        if (parts.words.size() == 3) {
            if (const auto value = parts.find(m_card.text.substr(0, 1)); value && value->find('(') != npos)
                parts.set(m_card.text.substr(0, 1), '{' + term(*value) + '}');
            return withParasitics(parts);
        }

        static const QRegularExpression letterAsPoint(R"(^(\d+)(?:r|(meg|[gkmunp]))(\d+)$)"); // 4k7
        const std::optional<CardParts> model = modelNamed(parts.words[3]);
        if (!model) {
            parts.words[3] = replaced(parts.words[3], letterAsPoint, R"(\1.\3\2)");
        } else if (parts.words.size() == 5) { // PSpice names the model first, and the model scales the value.
            for (const std::string name : {"tce", "vc1", "vc2", "il1", "il2"}) {
                if (model->find(name).value_or("0") != "0")
                    m_card.refuse("its model's " + inQuotes(name) + " is not supported");
            }
            const std::string factor = model->find(m_card.text.substr(0, 1)).value_or("1");
            parts.words[3] = '{' + term(parts.words[4]) + '*' + term(factor) + '}';
            parts.words.pop_back();
            for (const std::string name : {"tc1", "tc2"}) {
                if (const auto coefficient = model->find(name); coefficient && !parts.find(name))
                    parts.set(name, *coefficient);
            }
            if (const auto temperature = model->find("t_abs"))
                parts.set("temp", *temperature);
        }
        return withParasitics(parts);
    }

    /// LTspice's losses of a capacitor, inductor or source, as elements of their own.
    static Texts withParasitics(CardParts parts)
    {
        Texts cards;
        const std::string name = parts.words[0];
        const std::string outer = parts.words[2];
        const std::string copies = parts.find("m") ? " m=" + *parts.find("m") : "";
        for (const std::string key : {"rpar", "cpar", "rser", "lser"}) {
            const std::string value = parts.take(key).value_or("0");
            if (value == "0")
                continue;
            const std::string added = std::string(key).append("_").append(name);
            const std::string nodes =
                key.ends_with("par") ? parts.words[1] + ' ' + outer : parts.words[2] + ' ' + added;
            cards.push_back(std::string(added).append(" ").append(nodes).append(" ").append(value).append(copies));
            if (key.ends_with("ser"))
                parts.words[2] = added;
        }
        cards.push_back(parts.text());
        return cards;
    }

    std::string source(const CardParts& parts) const
    {
        static const QRegularExpression transfer(R"( (laplace|freq|chebyshev) ?[={])");
        if (const auto found = transfer.match(QString::fromStdString(m_card.text)); found.hasMatch())
            m_card.refuse(inQuotes(found.captured(1).toStdString()) + " sources are not supported");
        // PSpice: e1 a b table {x} = (0,0) (1,1). LTspice: e1 a b c d table=(0,0,1,1).
        static const QRegularExpression table(
            R"(^(\S+ \S+ \S+) (?:table ?=? ?(\{.*?\})|(\S+) (\S+) (?:table|tbl)\b)(.*))");
        const auto found = table.match(QString::fromStdString(m_card.text));
        static const QRegularExpression stepHints(R"( tripd[vt] ?= ?\S+)");
        if (!found.hasMatch() || m_card.text.starts_with('b'))
            return replaced(m_card.text, stepHints, "");
        const QString argument =
            found.hasCaptured(2) ? found.captured(2) : "v(" + found.captured(3) + ',' + found.captured(4) + ')';
        std::string points = found.captured(5).toStdString();
        int braces = 0;
        for (char& c : points) {
            braces += static_cast<int>(c == '{') - static_cast<int>(c == '}');
            c = braces == 0 && (c == '(' || c == ')' || c == '=') ? ' ' : c;
        }
        Texts arguments = splitOutsideBrackets(points, " ,");
        if (arguments.empty() || arguments.size() % 2 != 0)
            m_card.refuse("the table of " + inQuotes(parts.words[0]) + " needs pairs of values");
        arguments.insert(arguments.begin(), argument.toStdString());
        std::ranges::transform(arguments, arguments.begin(), term);
        return found.captured(1).toStdString() + " value={" + tableLookup(arguments) + '}';
    }

    /// In PSpice's switches the logarithm of the resistance is a cubic of the control.
    std::string controlledSwitch(const CardParts& parts) const
    {
        const Texts& words = parts.words;
        const bool byVoltage = m_card.text.starts_with('s');
        const std::size_t modelAt = byVoltage ? 5 : 4;
        const std::optional<CardParts> model = modelAt < words.size() ? modelNamed(words[modelAt]) : std::nullopt;
        if (!model || !model->words[2].ends_with("switch"))
            return m_card.text;
        const auto value = [&](std::string_view name, const char* usual) {
            return term(model->find(name).value_or(usual));
        };
        const std::string control = byVoltage ? "v(" + words[3] + ',' + words[4] + ')' : "i(" + words[3] + ')';
        const std::string on = byVoltage ? value("von", "1") : value("ion", "1e-3");
        const std::string off = value(byVoltage ? "voff" : "ioff", "0");
        const std::string s = "max(min((" + control + '-' + off + ")/(" + on + '-' + off + "),1),0)";
        return 'g' + words[0] + "_switch " + words[1] + ' ' + words[2] + " value={v(" + words[1] + ',' + words[2] +
               ")/" + value("roff", "1e6") + "*exp(ln(" + value("roff", "1e6") + '/' + value("ron", "1") + ")*" + s +
               '*' + s + "*(3-2*" + s + "))}";
    }

    std::string semiconductor(CardParts parts) const
    {
        Texts& words = parts.words;
        for (std::string& word : words) {
            if (word.starts_with('[') && word.ends_with(']')) // PSpice's substrate node.
                word = word.substr(1, word.size() - 2);
        }
        if (words.size() > 4 && words.back() != "off" && !m_visible.model(words.back()) &&
            m_visible.model(words[words.size() - 2])) {
            parts.set("area", words.back());
            words.pop_back();
        }
        if (const auto model = modelNamed(words.back()); model && model->words[2] == "sidiode")
            words[0] = 'a' + words[0];
        return parts.text();
    }

    const Card& m_card;
    const Definitions& m_visible;
};

} // namespace

std::vector<std::string> translate(const Card& card, const Definitions& visible)
{
    return Translation(card, visible).cards();
}

} // namespace understudy
