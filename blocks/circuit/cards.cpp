#include "blocks/circuit/cards.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/diagram/diagram.h"
#include "core/store/files.h"

#include <QCryptographicHash>

#include <algorithm>
#include <map>
#include <mutex>

namespace understudy {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t mostText = std::size_t{512} << 20;
constexpr std::size_t mostIncludes = 20'000;
constexpr std::size_t deepestInclude = 50;

constexpr std::string_view circuitCards[] = {".model",   ".param",  ".subckt",  ".ends", ".func",
                                             ".global",  ".option", ".options", ".temp", ".ic",
                                             ".nodeset", ".if",     ".elseif",  ".else", ".endif"};
constexpr std::string_view ignoredCards[] = {".end",  ".title", ".tran",  ".op",   ".ac",      ".dc",   ".noise",
                                             ".save", ".print", ".probe", ".plot", ".measure", ".meas", ".backanno"};
/// Without `a` and `n`, whose models are compiled code that may open files or start programs.
constexpr std::string_view elementLetters = "bcdefghijklmoqrstuvwxyz";

struct Card {
    std::size_t line = 0;
    std::string text;
};

std::string lowered(std::string text)
{
    for (char& c : text)
        c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return text;
}

/// Adds a line to a card, up to its comment, with one space for each run of blanks outside quotes.
void appendWords(std::string& card, std::string_view line)
{
    bool quoted = false;
    bool afterBlank = true;
    for (std::size_t i = 0; i < line.size(); ++i) {
        const char c = line[i];
        const bool dollarComment = c == '$' && afterBlank && !line.substr(i).starts_with("$PDK_ROOT");
        if (!quoted && (c == ';' || dollarComment || (afterBlank && line.substr(i).starts_with("//"))))
            return;
        quoted = quoted != (c == '"');
        const bool blank = static_cast<unsigned char>(c) < ' ' || (c == ' ' && !quoted);
        if (!blank && afterBlank && !card.empty())
            card += ' ';
        if (!blank)
            card += c;
        afterBlank = blank;
    }
}

std::vector<Card> splitCards(std::string_view text)
{
    std::vector<Card> cards;
    for (std::size_t number = 1; !text.empty(); ++number) {
        std::string_view line = text.substr(0, text.find('\n'));
        text.remove_prefix(std::min(line.size() + 1, text.size()));
        line.remove_prefix(std::min(line.find_first_not_of(" \t\r"), line.size()));
        if (line.starts_with('+') && !cards.empty()) {
            appendWords(cards.back().text, line.substr(1));
        } else if (!line.starts_with('*')) {
            Card card{number};
            appendWords(card.text, line);
            if (!card.text.empty())
                cards.push_back(std::move(card));
        }
    }
    return cards;
}

/// The words after a card's first, without their quotes.
std::vector<std::string> argumentsOf(std::string_view card)
{
    std::vector<std::string> words;
    for (std::size_t space = card.find(' '); space != std::string_view::npos; space = card.find(' ', space)) {
        const bool quoted = card[space + 1] == '"' || card[space + 1] == '\'';
        const std::size_t first = space + (quoted ? 2 : 1);
        space = card.find(quoted ? card[first - 1] : ' ', first);
        words.emplace_back(card.substr(first, space - first));
    }
    return words;
}

struct FileState {
    fs::path file;
    fs::file_time_type changed;
    std::uintmax_t size = 0;
    bool operator==(const FileState&) const = default;
};

FileState stateOf(const fs::path& file)
{
    std::error_code unreadable;
    return {file, fs::last_write_time(file, unreadable), fs::file_size(file, unreadable)};
}

class Expansion {
public:
    void addFile(const fs::path& file, const std::string& section)
    {
        if (m_depth == deepestInclude || m_files.size() == mostIncludes || m_bytesRead > mostText)
            throw Error({file.string()},
                        "includes itself, or the includes exceed the limit of 50 levels, 20,000 files or 512 MB");
        m_files.push_back(stateOf(file));
        const std::string text = readText(file, mostText);
        m_bytesRead += text.size();
        ++m_depth;
        addText(text, file, lowered(section));
        --m_depth;
    }

    void addText(std::string_view text, const fs::path& file, const std::string& section)
    {
        std::string current;
        std::vector<std::string> sections;
        for (const Card& card : splitCards(text)) {
            const std::string keyword = lowered(card.text.substr(0, card.text.find_first_of(" (")));
            const bool includes = keyword == ".include" || keyword == ".inc" || keyword == ".lib";
            const std::vector<std::string> words = includes ? argumentsOf(card.text) : std::vector<std::string>();
            if (keyword == ".lib" && words.size() == 1 && words[0].find_first_of("./") == std::string::npos)
                current = sections.emplace_back(lowered(words[0]));
            else if (keyword == ".endl")
                current.clear();
            else if (current != section)
                continue;
            else if (!words.empty())
                addFile(resolvePath(words[0], file.parent_path()), words.size() > 1 ? words[1] : "");
            else
                addCard(card, keyword, file);
        }
        if (!section.empty() && std::ranges::count(sections, section) == 0)
            throw Error({file.string()}, "has no section " + inQuotes(section) + suggestion(section, sections));
    }

    const std::vector<FileState>& files() const { return m_files; }

    std::shared_ptr<const Cards> finish()
    {
        const std::string digest = QCryptographicHash::hash(m_text, QCryptographicHash::Sha1).toHex().toStdString();
        return std::make_shared<Cards>(Cards{std::move(m_text), digest});
    }

private:
    void addCard(const Card& card, const std::string& keyword, const fs::path& file)
    {
        const auto refuse = [&](const std::string& cause) {
            throw Error({file.string()}, "line " + std::to_string(card.line) + ": " + cause);
        };
        if (std::ranges::count(ignoredCards, keyword) > 0)
            return;
        if (std::ranges::count(circuitCards, keyword) == 0 && keyword.find_first_of(elementLetters) != 0)
            refuse(inQuotes(keyword) + " is not supported: only cards that describe a circuit are passed to ngspice");
        if (card.text.find('`') != std::string::npos)
            refuse("a backquote could run a command, and is not passed to ngspice");
        m_text += lowered(card.text) + '\n';
    }

    std::string m_text;
    std::vector<FileState> m_files;
    std::size_t m_bytesRead = 0;
    std::size_t m_depth = 0;
};

} // namespace

std::shared_ptr<const Cards> readCards(const fs::path& file, const std::string& section)
{
    struct Remembered {
        std::vector<FileState> files;
        std::shared_ptr<const Cards> cards;
    };
    static std::mutex mutex;
    static std::map<std::pair<fs::path, std::string>, Remembered> remembered;

    const std::scoped_lock lock(mutex);
    Remembered& entry = remembered[{file, section}];
    const auto unchanged = [](const FileState& state) { return state == stateOf(state.file); };
    if (!entry.cards || !std::ranges::all_of(entry.files, unchanged)) {
        Expansion expansion;
        expansion.addFile(file, section);
        entry = {expansion.files(), expansion.finish()};
    }
    return entry.cards;
}

std::shared_ptr<const Cards> parseCards(std::string_view text)
{
    Expansion expansion;
    expansion.addText(text, {}, {});
    return expansion.finish();
}

} // namespace understudy
