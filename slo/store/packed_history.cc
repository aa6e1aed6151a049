#include "slo/store/packed_history.h"

#include <string_view>

#include "slo/store/bytes.h"
#include "slo/store/past_codec.h"
#include "slo/store/rules_codec.h"

namespace sloprobe::slo {
namespace {

std::optional<History> DecodePacked(std::string name, std::string_view bytes) {
  ByteReader in(bytes);
  PolicyPool policies;
  Rules rules = ReadRules(in, policies);
  Past past;
  const bool sound = ApplyChange(in.Text(), past);
  Totals totals;
  for (Weights& total : totals) total = {in.Span(), in.Span()};
  if (!sound || !in.finished()) return std::nullopt;
  return History(std::move(name), std::move(rules), std::move(past), totals);
}

}  // namespace

std::optional<PackedHistory> PackedHistory::Of(const History& history) {
  ByteWriter out;
  WriteRules(history.rules(), out);
  out.Text(EncodeChange(history.past(), {}, PastMark::Of(history.past())));
  for (const Weights& total : history.totals()) {
    out.Span(total.good);
    out.Span(total.bad);
  }
  if (!DecodePacked(history.name(), out.bytes())) return std::nullopt;
  return PackedHistory(out.bytes());
}

History PackedHistory::Unpack(std::string name) const {
  return *DecodePacked(std::move(name), bytes_);
}

}  // namespace sloprobe::slo
