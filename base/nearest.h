#ifndef SLOPROBE_BASE_NEAREST_H_
#define SLOPROBE_BASE_NEAREST_H_

#include <span>
#include <string>
#include <string_view>

namespace sloprobe {

// The candidate that `typed` is most likely a slip for, or empty if none is close.
std::string_view Nearest(std::string_view typed, std::span<const std::string_view> candidates);

// The end of an error: empty, or such as `; did you mean "team"?`.
std::string DidYouMean(std::string_view typed, std::span<const std::string_view> candidates);

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_NEAREST_H_
