#ifndef SLOPROBE_BASE_RUN_ID_H_
#define SLOPROBE_BASE_RUN_ID_H_

#include <string>

namespace sloprobe {

// Twelve random hexadecimal digits that name this run of this process, among all clusters.
const std::string& RunId();

}  // namespace sloprobe

#endif  // SLOPROBE_BASE_RUN_ID_H_
