#include "exporter/status/notices.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace sloprobe::exporter {
namespace {

// Only the place, since a mistyped line can have a secret in it, which the error then quotes.
std::string ReloadMessage(const std::string& error) {
  static const RE2 kPlace(R"(^([^:\n]{1,300}:\d+):)");
  std::string place;
  return "A reload was refused, and the old configuration still runs. " +
         (RE2::PartialMatch(error, kPlace, &place)
              ? fmt::format("The log says what is wrong at {}.", place)
              : "The log says why.");
}

std::string DiscoveryMessage(const monitor::DiscoveryHealth& discovery) {
  std::string message = "The Kubernetes API cannot be read, so targets and pods may be out of date";
  if (discovery.problems.empty()) return message + ".";
  return fmt::format("{}: {}: {}", message, discovery.problems[0].plural,
                     discovery.problems[0].why);
}

}  // namespace

std::vector<Notice> NoticesOf(const SelfReadings& readings) {
  std::vector<Notice> notices;
  if (!readings.reload.error.empty())
    notices.push_back({"reload", ReloadMessage(readings.reload.error)});
  if (const size_t count = readings.reload.invalid_target_files; count > 0) {
    notices.push_back(
        {"target_files",
         fmt::format("{} invalid, and the last good targets still run. The log says why.",
                     count == 1 ? "A target file is" : fmt::format("{} target files are", count))});
  }
  if (const size_t count = readings.reload.invalid_slo_files; count > 0) {
    notices.push_back(
        {"slo_files",
         fmt::format("{} invalid, and the last good SLOs still run. The log says why.",
                     count == 1 ? "An SLO file is" : fmt::format("{} SLO files are", count))});
  }
  if (readings.prometheus && !readings.prometheus->outage.empty()) {
    notices.push_back(
        {"prometheus", "Prometheus cannot be read, so requests are unknown for now: " +
                           readings.prometheus->outage});
  }
  if (readings.store && !readings.store->healthy) {
    notices.push_back(
        {"store",
         "History is not reaching the disk, so a restart would lose some. The log says why."});
  }
  if (readings.discovery && readings.discovery->settled && !readings.discovery->healthy) {
    notices.push_back({"discovery", DiscoveryMessage(*readings.discovery)});
  }
  if (const std::optional<FleetReadings>& fleet = readings.fleet) {
    if (fleet->handover_pending > 0) {
      notices.push_back(
          {"handover", fmt::format("History is being taken over from peers, so some budgets may "
                                   "lack their past. Histories to go: {}.",
                                   fleet->handover_pending)});
    }
    if (fleet->removable) {
      notices.push_back(
          {"handover",
           *fleet->removable
               ? "This shard has handed its history over, and may be removed."
               : "This shard is retiring. Keep it until the others have taken its history."});
    }
  }
  return notices;
}

Json NoticesJson(const std::vector<Notice>& notices) {
  return ArrayOf(notices, [](const Notice& notice) -> Json {
    return {{"kind", notice.kind}, {"message", notice.message}};
  });
}

}  // namespace sloprobe::exporter
