#ifndef SLOPROBE_PROBER_JOURNEY_VARIABLES_H_
#define SLOPROBE_PROBER_JOURNEY_VARIABLES_H_

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "base/secret.h"
#include "base/url.h"
#include "config/module.h"

namespace sloprobe::prober::journey {

struct Variable {
  Secret value;
  std::optional<Url> source;  // The URL that answered, if it was captured.
};

using Variables = std::map<std::string, Variable, std::less<>>;

// These put values into a step's templates, each escaped for its place. All of the step's variables
// must be set. A value that cannot stand in its place is InvalidArgument if a server gave it, and
// FailedPrecondition if the configuration did. No error quotes one.

// A value is one part of a path or a query, unless the URL begins with it. Then it is a link, which
// may lead anywhere: the caller must check the result.
absl::StatusOr<Url> FillUrl(const config::JourneyStep& step, const Url& base,
                            const Variables& variables);

absl::StatusOr<config::HttpProbe> FillHttp(config::HttpProbe probe, const Variables& variables);

}  // namespace sloprobe::prober::journey

#endif  // SLOPROBE_PROBER_JOURNEY_VARIABLES_H_
