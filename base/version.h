#ifndef SLOPROBE_BASE_VERSION_H_
#define SLOPROBE_BASE_VERSION_H_

#include <string_view>

namespace sloprobe {

// Such as "0.1.0".
std::string_view Version();

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_VERSION_H_
