// What other programs send.

#include <algorithm>
#include <string>

#include "app/import/csv.h"
#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "config/load.h"
#include "monitor/discovery/api/decode.h"
#include "monitor/discovery/cluster.h"
#include "monitor/discovery/publisher.h"
#include "prober/grpc/health.h"
#include "prober/net/response_head.h"
#include "tests/fuzz/subjects.h"

namespace sloprobe::fuzz {

void FuzzCsv(std::string_view input) {
  const slo::MomentStyle style = {absl::UTCTimeZone(),
                                  static_cast<slo::DateOrder>(input.size() % 3)};
  // Blocks end anywhere, also within a character.
  const size_t block = 1 + input.size() % 61;
  const auto next_bytes = [&] {
    const std::string_view bytes = input.substr(0, block);
    input.remove_prefix(bytes.size());
    return bytes;
  };
  const auto all = app::ReadCsv(next_bytes, {style, *ParseTime("2027-01-01T00:00:00Z")});
  if (!all.ok()) return;
  for (const auto& [name, rows] : *all) {
    Require(FindInvalidUtf8(name) == std::string::npos, "a name is UTF-8");
    Require(std::ranges::is_sorted(rows.Samples(), {}, &app::Sample::time),
            "a target's rows are in order");
  }
}

void FuzzGrpc(std::string_view input) {
  if (const std::optional<int> status = prober::DecodeHealthResponse(input)) {
    Require(!prober::ServingStatusName(*status).empty(), "every status has a name");
    Require(!prober::DecodeHealthResponse(input.substr(0, input.size() - 1)),
            "a frame that is cut short is refused");
  }
}

void FuzzResponse(std::string_view input) {
  prober::ResponseHead head;
  for (const std::string_view line : Split(input, '\n')) {
    if (!head.AddLine(std::string(line) + '\n').empty()) break;
  }
  if (!head.complete()) return;
  Require(head.status() >= 101 && head.status() <= 999, "a final status has three digits");
  Require(head.content_length().value_or(0) >= 0, "a length is not negative");
  Require(!head.chunked() || !head.content_length(), "a body ends in only one way");
  for (const std::string_view value : head.Values("Location")) {
    Require(value.find('\n') == std::string_view::npos, "a value is one line");
  }
}

// The input is offered to every table, and whatever they take becomes targets.
void FuzzWatch(std::string_view input) {
  static const ScopedLogging kQuiet(LogLevel::kSilent, LogFormat::kLogfmt);
  static const monitor::Selection kSelection(*config::LoadText(
      "kubernetes: {discover: true, auto: [{kind: workload}, {kind: ingress}, {kind: httproute}, "
      "{kind: probe}, {kind: webhook}]}"));
  monitor::DecodeFailure(input);
  monitor::Cluster cluster(SystemClock());
  for (const auto& [table, scope] : cluster.ScopesFor(kSelection)) {
    table->SetScope(scope);
    table->CompleteList("", {});
    monitor::DecodePage(input, *table).IgnoreError();
    monitor::DecodeEvent(input, *table).IgnoreError();
  }
  monitor::Publisher publisher;
  monitor::Offers offers;
  for (monitor::Finder* finder : cluster.finders()) {
    for (const auto& key : finder->TakeChanges())
      publisher.Collect(*finder, key, kSelection, offers);
  }
  for (const auto& [origin, offer] : offers) {
    for (const auto& target : offer.targets) {
      const std::string& url = target->url.Reveal();
      Require(
          origin.kind != "Service" ||
              url.substr(url.find("://") + 3).starts_with(origin.name + "." + origin.ns + ".svc:"),
          "no annotation leads away from its Service");
    }
  }
}

}  // namespace sloprobe::fuzz
