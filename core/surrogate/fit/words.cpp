#include "core/surrogate/fit/words.h"

#include <algorithm>

namespace understudy {
namespace {

Word randomWord(std::size_t bits, Random& random)
{
    Word word(bits);
    for (std::size_t bit = 0; bit < bits; ++bit)
        word[bit] = random.chance(0.5);
    return word;
}

/// All bits alike, but perhaps for a few of the first.
Word extremeWord(std::size_t bits, bool high, Random& random)
{
    Word word(bits, high);
    const std::size_t loose = random.chance(0.5) ? 0 : bits / 2;
    for (std::size_t bit = 0; bit < loose; ++bit)
        word[bit] = random.chance(0.5);
    return word;
}

/// Two words that follow each other in counting, up or down, through a carry of at least half the bits.
void appendCarry(std::vector<Word>& words, std::size_t bits, Random& random)
{
    Word word = randomWord(bits, random);
    const std::size_t top = bits / 2 + random.below(bits - bits / 2);
    std::fill_n(word.begin(), top, !word[top]);
    words.push_back(word);
    for (std::size_t bit = 0; bit <= top; ++bit)
        word[bit].flip();
    words.push_back(word);
}

} // namespace

std::vector<Word> drawWords(std::size_t bits, std::size_t count, Random& random)
{
    std::vector<Word> words{randomWord(bits, random)};
    while (words.size() < count) {
        const double kind = random.uniform();
        Word next = words.back();
        if (kind < 0.06) {
            appendCarry(words, bits, random);
            continue;
        }
        if (kind < 0.11) {
            next[random.below(bits)].flip();
        } else if (kind < 0.19) {
            next.flip();
        } else if (kind < 0.33) {
            next = extremeWord(bits, random.chance(0.5), random);
        } else {
            next = randomWord(bits, random);
        }
        if (next != words.back())
            words.push_back(std::move(next));
        if (kind >= 0.29 && kind < 0.33)
            words.push_back(extremeWord(bits, !words.back().back(), random));
    }
    words.resize(count);
    return words;
}

} // namespace understudy
