#ifndef SLOPROBE_APP_CHECK_RESULT_H_
#define SLOPROBE_APP_CHECK_RESULT_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/time.h"
#include "monitor/round.h"

namespace sloprobe::app {

// What `sloprobe check` has to show.
struct CheckResult {
  static CheckResult Of(const config::Target& target, monitor::RoundResult round);

  int exit_code() const;
  std::string name;
  std::string url;  // Redacted.
  std::string module;
  monitor::RoundResult round;
  WallTime time;
};

// One thing that a protocol found out.
struct CheckFact {
  std::string name;
  std::variant<bool, int64_t, std::string> value;
};

std::vector<CheckFact> FactsOf(const prober::ProbeResult& probe);

// Empty for a protocol other than HTTP.
std::span<const prober::HttpHop> HopsOf(const prober::ProbeResult& probe);
// Empty unless it is a journey.
std::span<const prober::StepResult> StepsOf(const prober::ProbeResult& probe);

// The phases that finished, in the order in which they happen.
std::vector<std::pair<std::string_view, Duration>> FinishedPhases(const prober::PhaseTimes& times);

// Who leads, in a few words.
std::string DescribeLeader(const monitor::Leadership& leader);

std::string FormatCheckText(const CheckResult& check, bool colour);
std::string FormatCheckJson(const CheckResult& check);

}  // namespace sloprobe::app

#endif  // SLOPROBE_APP_CHECK_RESULT_H_
