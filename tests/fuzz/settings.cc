// What users write.

#include <algorithm>
#include <string>
#include <vector>

#include "base/status.h"
#include "base/text.h"
#include "base/time.h"
#include "config/address.h"
#include "config/cel/program.h"
#include "config/load.h"
#include "config/make_target.h"
#include "config/yaml/parse.h"
#include "config/yaml/write.h"
#include "tests/fuzz/subjects.h"

namespace sloprobe::fuzz {
namespace {

void RequireSound(const config::Target& target) {
  Require(!target.name.empty() && config::IsPrintable(target.name), "a name is one line of text");
  Require(config::IsPrintable(target.url.Reveal()), "a URL cannot split a request");
  Require(config::IsPrintable(target.hostname), "a hostname cannot split a request");
  Require(target.timeout > Duration() && target.timeout <= target.interval, "the timeout fits");
  const int64_t objective = target.policy->objective.parts_per_billion;
  Require(objective > 0 && objective < slo::Objective::kWhole, "there is an error budget");
  for (const auto& [name, value] : target.labels) {
    Require(FindInvalidUtf8(value) == std::string::npos, "a label is UTF-8");
  }
}

}  // namespace

void FuzzConfig(std::string_view input) {
  const auto loaded = config::LoadText(input);
  if (!loaded.ok()) {
    Require(Message(loaded.status()).starts_with("sloprobe.yml:"), "an error has a place");
    RequireShowable(loaded.status());
    return;
  }
  for (const auto& target : (*loaded)->targets) RequireSound(*target);

  config::yaml::Arena arena;
  config::yaml::Problems problems;
  const std::string& shown = (*loaded)->masked_yaml;
  Require(config::yaml::Write(config::yaml::Parse(shown, "shown", arena, problems)) == shown,
          "the shown configuration reads back the same");
}

void FuzzDuration(std::string_view input) {
  const absl::StatusOr<Duration> span = ParseDuration(input);
  RequireShowable(span.status());
  Require(!span.ok() || ParseDuration(FormatDuration(*span)) == span, "a duration reads back");
  const absl::StatusOr<WallTime> time = ParseTime(input);
  Require(!time.ok() || ParseTime(FormatTime(*time)) == time, "a time reads back");
}

// One field a line.
void FuzzTarget(std::string_view input) {
  static const auto kConfig = *config::LoadText(
      "modules: {d: {prober: dns, dns: {query_name: a}}, u: {prober: unix}, empty: null}");
  const std::vector<std::string_view> lines = Split(input, '\n');
  std::vector<std::string> fields(lines.begin(), lines.end());
  fields.resize(7);
  config::TargetDraft draft = {
      config::TargetSource::kAdopted, fields[0], fields[1], fields[2], fields[3], fields[4]};
  if (!fields[5].empty()) draft.labels[fields[5]] = fields[6];
  const absl::StatusOr<config::Target> target = config::MakeTarget(*kConfig, draft);
  RequireShowable(target.status());
  if (target.ok()) RequireSound(*target);
}

// The expression is the first line, and the body the rest.
void FuzzCel(std::string_view input) {
  const size_t end = std::min(input.find('\n'), input.size());
  const auto program = config::cel::Program::Compile(input.substr(0, end));
  if (program.ok()) (*program)->Evaluate(input.substr(end)).IgnoreError();
}

}  // namespace sloprobe::fuzz
