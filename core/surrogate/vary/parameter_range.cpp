#include "core/surrogate/vary/parameter_range.h"

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/diagram/parameter_scope.h"

namespace understudy {

ParameterRange parseRange(const std::string& text)
{
    const std::size_t sign = text.rfind('=');
    const std::size_t colon = text.find(':', sign);
    if (colon == std::string::npos || text.find_first_not_of(' ') == sign)
        throw Error("expected PARAM=LOW:HIGH, not " + inQuotes(text));
    const ParameterScope plain({}, {});
    ParameterRange range{text.substr(0, text.find_last_not_of(' ', sign - 1) + 1),
                         plain.number(text.substr(sign + 1, colon - sign - 1)), plain.number(text.substr(colon + 1))};
    if (range.low >= range.high)
        throw Error("in " + inQuotes(text) + ", LOW must be below HIGH");
    return range;
}

} // namespace understudy
