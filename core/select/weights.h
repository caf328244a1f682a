#pragma once

#include "core/select/network.h"

#include <memory>
#include <string>

namespace understudy {

inline constexpr int weightsFormat = 1;

/// Lines of tab-separated fields, which name the class, its methods and its features.
std::string weightsText(const MethodNetwork& network);
/// Those of all classes, one after the other.
std::string weightsText(const Selector& selector);

// These throw Error if the text is damaged, of a newer format, or names other methods or features than the program's.
MethodNetwork parseNetwork(ProblemClass problemClass, std::string_view text);
Selector parseSelector(std::string_view text);

/// The file of that class in resources/selector, as it was when the program was built.
std::string_view shippedWeights(ProblemClass problemClass);
std::shared_ptr<const Selector> shippedSelector();

/// What each new Chooser takes. At first it is the shipped one.
std::shared_ptr<const Selector> currentSelector();
void useSelector(std::shared_ptr<const Selector> selector);

} // namespace understudy
