#ifndef SLOPROBE_SLO_STORE_PAST_CODEC_H_
#define SLOPROBE_SLO_STORE_PAST_CODEC_H_

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "slo/history.h"

// A Past is stored as changes: the first holds all of it, and each later one what has been added.
namespace sloprobe::slo {

// How much of a Past has been written. The default is none.
struct PastMark {
  static PastMark Of(const Past& past);

  std::array<std::optional<WallTime>, 2> last_probes;  // By Indicator.
  std::optional<TimeRange> last_outage;
  std::string state;  // In its stored form.
};

// What `past`, whose mark is `now`, has gained since `then`. Empty if nothing.
std::string EncodeChange(const Past& past, const PastMark& then, const PastMark& now);

// False if the bytes are bad or do not follow on from `past`, which stays valid but may hold a part
// of the change.
bool ApplyChange(std::string_view change, Past& past);

}  // namespace sloprobe::slo

#endif  // SLOPROBE_SLO_STORE_PAST_CODEC_H_
