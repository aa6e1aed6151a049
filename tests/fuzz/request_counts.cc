#include <chrono>
#include <string>
#include <string_view>
#include <vector>

#include "monitor/requests/request_counts.h"
#include "slo/event_ledger.h"
#include "tests/fuzz/subjects.h"

namespace sloprobe::fuzz {

// Prometheus gives this one answer to every query, for each kind of SLO.
void FuzzAnswer(std::string_view input) {
  const auto data = prober::ReadPrometheusAnswer({200, std::string(input)});
  RequireShowable(data.status());
  if (!data.ok()) return;
  const auto ask = [&](const prober::PrometheusQuery& /*query*/) { return data->series; };
  const slo::TimeRange range = {WallTime(std::chrono::minutes(10)),
                                WallTime(std::chrono::minutes(30))};
  const std::vector<std::string> replica_labels = {"replica"};
  const std::vector<config::RequestSlo> slos = {
      {"counted", config::CountedEvents{{{{"all"}}}, {{{"bad"}}}}, {"by"}},
      {"estimated", config::EstimatedEvents{"all", "bad"}},
      {"ratio", config::EstimatedEvents{"", "bad"}}};
  for (const config::RequestSlo& each : slos) {
    const auto counts = monitor::CountRequests(ask, each, replica_labels, range, range.to);
    if (!counts.ok()) continue;
    for (const auto& [name, value] : counts->values)
      Require(slo::UnpackMinutes(slo::PackMinutes(value.minutes)) == value.minutes,
              "what is counted can be stored");
  }
}

void FuzzMinutes(std::string_view input) {
  const auto minutes = slo::UnpackMinutes(input);
  if (!minutes) return;
  slo::EventLedger ledger;
  ledger.Overwrite(*minutes);
  Require(ledger.Minutes() == *minutes, "a ledger gives back its minutes");
  Require(ledger.Covered(slo::kAllTime) == std::ssize(*minutes) * slo::kMinute,
          "each minute counts once");
}

}  // namespace sloprobe::fuzz
