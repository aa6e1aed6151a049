#include "exporter/status/notices.h"

#include <fmt/format.h>

namespace sloprobe::exporter {
namespace {

constexpr size_t kLongestReloadError = 2000;

std::string DiscoveryMessage(const monitor::DiscoveryHealth& discovery) {
  std::string message = "The Kubernetes API cannot be read, so targets and pods may be out of date";
  if (discovery.problems.empty()) return message + ".";
  return fmt::format("{}: {}: {}", message, discovery.problems[0].plural,
                     discovery.problems[0].why);
}

}  // namespace

std::vector<Notice> NoticesOf(const SelfReadings& readings) {
  std::vector<Notice> notices;
  if (const std::string& error = readings.reload.error; !error.empty()) {
    notices.push_back(
        {"reload", fmt::format("A reload was refused, and the old configuration still runs: {}{}",
                               error.substr(0, kLongestReloadError),
                               error.size() > kLongestReloadError ? "…" : "")});
  }
  if (const size_t count = readings.reload.invalid_target_files; count > 0) {
    notices.push_back(
        {"target_files",
         fmt::format("{} invalid, and the last good targets still run. The log says why.",
                     count == 1 ? "A target file is" : fmt::format("{} target files are", count))});
  }
  if (readings.store && !readings.store->healthy) {
    notices.push_back(
        {"store",
         "History is not reaching the disk, so a restart would lose some. The log says why."});
  }
  if (readings.discovery && readings.discovery->settled && !readings.discovery->healthy) {
    notices.push_back({"discovery", DiscoveryMessage(*readings.discovery)});
  }
  return notices;
}

}  // namespace sloprobe::exporter
