#include "app/verb.h"
#include "blocks/library.h"
#include "blocks/reference.h"

namespace understudy {

Verb blocksVerb()
{
    return {"blocks", "Prints the reference of all blocks, as Markdown", [](Arguments&) {
                return std::function<void()>([] {
                    std::string page = blockReference(standardBlocks());
                    page.pop_back(); // printLine() ends the last line.
                    printLine(page);
                });
            }};
}

} // namespace understudy
