#include "exporter/metrics/process_usage.h"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <system_error>

#include "base/clock.h"
#include "base/file.h"
#include "base/text.h"

namespace sloprobe::exporter {
namespace {

const WallTime kProcessStart = SystemClock().Now();

double CountOpenDescriptors() {
  double count = 0;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc/self/fd", error);
       !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
    ++count;
  }
  return count - 1;  // The listing's own.
}

double SecondsOf(const timeval& time) {
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

}  // namespace

std::optional<ProcessUsage> ReadProcessUsage() {
  const absl::StatusOr<std::string> statm = ReadFile("/proc/self/statm");
  rusage usage{};
  rlimit descriptors{};
  if (!statm.ok() || getrusage(RUSAGE_SELF, &usage) != 0 ||
      getrlimit(RLIMIT_NOFILE, &descriptors) != 0) {
    return std::nullopt;
  }
  const std::vector<std::string_view> pages = Split(*statm, ' ');
  if (pages.size() < 2) return std::nullopt;
  const auto page_bytes = static_cast<double>(sysconf(_SC_PAGESIZE));
  return ProcessUsage{.cpu_seconds = SecondsOf(usage.ru_utime) + SecondsOf(usage.ru_stime),
                      .resident_bytes = ParseNumber(pages[1]).value_or(0) * page_bytes,
                      .virtual_bytes = ParseNumber(pages[0]).value_or(0) * page_bytes,
                      .start_time_seconds = ToUnixSeconds(kProcessStart),
                      .open_descriptors = CountOpenDescriptors(),
                      .max_descriptors = static_cast<double>(descriptors.rlim_cur)};
}

}  // namespace sloprobe::exporter
