#include "base/version.h"

namespace sloprobe {

std::string_view Version() { return SLOPROBE_VERSION; }

}  // namespace sloprobe
