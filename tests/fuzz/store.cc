// What is read back from disk.

#include <memory>
#include <utility>
#include <vector>

#include "slo/history.h"
#include "slo/store/past_codec.h"
#include "slo/store/rules_codec.h"
#include "tests/fuzz/subjects.h"

namespace sloprobe::fuzz {
namespace {

void UseHistory(const slo::Rules& rules, slo::Past past) {
  const WallTime now = past.slos[0].ledger.last().value_or(WallTime()) + rules.interval;
  slo::History history("target", rules, std::move(past));
  history.Configure(rules, now);
  history.Record({.time = now, .interval = std::chrono::seconds(10)});
  for (const slo::Figures& figures : history.Read(now).slos) {
    const double availability = figures.availability.value_or(0);
    Require(availability >= 0 && availability <= 1, "availability is a ratio");
    Require(figures.coverage >= 0 && figures.coverage <= 1, "coverage is a ratio");
  }
  history.Prune(now, std::chrono::days(400));
}

slo::Rules UsualRules() {
  return {.policy = std::make_shared<slo::Policy>(), .interval = std::chrono::seconds(10)};
}

}  // namespace

// Reads the input as each kind of stored value.
void FuzzLedger(std::string_view input) {
  if (slo::Past past; slo::ApplyChange(input, past)) {
    slo::Past copy;
    Require(slo::ApplyChange(slo::EncodeChange(past, {}, slo::PastMark::Of(past)), copy) &&
                copy.slos[0].ledger.Runs() == past.slos[0].ledger.Runs(),
            "a ledger reads back the same");
    UseHistory(UsualRules(), std::move(past));
  }

  slo::PolicyPool policies;
  slo::ByteReader stored_rules(input);
  const slo::Rules rules = slo::ReadRules(stored_rules, policies);
  if (stored_rules.ok()) UseHistory(rules, {});

  slo::ByteReader stored_windows(input);
  slo::Rules excused = UsualRules();
  excused.maintenance =
      std::make_shared<std::vector<slo::MaintenanceWindow>>(slo::ReadWindows(stored_windows));
  if (stored_windows.ok()) UseHistory(excused, {});
}

}  // namespace sloprobe::fuzz
