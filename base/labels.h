#ifndef SLOPROBE_BASE_LABELS_H_
#define SLOPROBE_BASE_LABELS_H_

#include <functional>
#include <map>
#include <string>

namespace sloprobe {

using Labels = std::map<std::string, std::string, std::less<>>;

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_LABELS_H_
