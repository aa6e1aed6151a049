#include "config/slo_formats/draft.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <memory>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "base/text.h"
#include "config/keys/request_slo_keys.h"
#include "config/target_rules.h"
#include "slo/tally.h"

namespace sloprobe::config::slo_formats {
namespace {

// The nearest name that a request SLO's label may have.
std::string UsableLabelName(std::string_view written) {
  std::string name(written);
  std::ranges::replace_if(name, [](char c) { return !absl::ascii_isalnum(c); }, '_');
  const bool free = CheckLabelSyntax(name).ok() && !IsReservedLabel(name) && name != "request_slo";
  return free ? name : "target_" + name;
}

}  // namespace

void Import::WarnOnce(const yaml::Value& place, const std::string& message) {
  if (said.insert(message).second) place.Warn("{}", message);
}

Draft::Draft(std::string name, const yaml::Value& place, Import& import)
    : import_(import), place_(place), slo_(import.usual), policy_(*slo_.rules.policy) {
  slo_.name = std::move(name);
  // These formats have no key that could raise it.
  slo_.max_values = RequestSlo::kHighestMaxValues;
  place.Check(CheckTargetName(slo_.name));
}

void Draft::Skip(const yaml::Value& place, std::string_view reason) {
  if (std::exchange(skipped_, true)) return;
  place.Warn("{} is skipped: {}", Quote(slo_.name), reason);
  ++import_.file.skipped;
}

void Draft::Warn(const yaml::Value& place, std::string_view message) const {
  place.Warn("{}: {}", Quote(slo_.name), message);
}

void Draft::ReadPercentage(const yaml::Value& objective) {
  ReadObjective(objective, 100);
  if (const double number = ParseNumber(objective.Word()).value_or(0); number > 0 && number < 1) {
    Warn(objective, fmt::format("this should be a percentage, and is taken as {}",
                                slo::FormatPercent(number, 7)));
  }
}

void Draft::ReadShare(const yaml::Value& objective) { ReadObjective(objective, 1); }

void Draft::ReadObjective(const yaml::Value& objective, double whole) {
  if (ParseNumber(objective.Word()) == whole) {
    Skip(objective, "an objective of 100% leaves no error budget");
  } else if (!objective.RequiredWord(whole == 1 ? "0.999" : "99.9").empty()) {
    policy_.objective = objective.Parsed(ParseObjective).value_or(policy_.objective);
  }
}

void Draft::DropAlerts(slo::Severity severity) {
  std::erase_if(policy_.alerts.tiers,
                [severity](const slo::Tier& tier) { return tier.severity == severity; });
}

void Draft::SetMeasure(Measure measure) {
  slo_.events = std::move(measure.events);
  slo_.by = std::move(measure.by);
  const auto* counted = std::get_if<CountedEvents>(&slo_.events);
  if (counted != nullptr && counted->bad == counted->total) {
    Warn(place_, "its errors are the same as its total, so every event is bad");
  }
}

void Draft::ReadLabels(const yaml::Value& labels, std::string_view prefix) {
  for (const yaml::Value& label : labels.Entries()) {
    if (!label.key().starts_with(prefix)) continue;
    const std::string_view written = label.key().substr(prefix.size());
    const std::string name = UsableLabelName(written);
    // OpenSLO lets a label have several values.
    const std::string value = fmt::format("{}", fmt::join(label.Words(), ","));
    if (value.find("{{") != std::string::npos) {
      import_.WarnOnce(label, fmt::format("the label {} is dropped, as it is a template", name));
      continue;
    }
    if (name != written) {
      import_.WarnOnce(label, fmt::format("a label cannot be called {} here, so it is called {}",
                                          Quote(written), name));
    }
    label.Check(SetLabel(slo_.rules.labels, name, value));
  }
}

void Draft::ReadRunbook(const yaml::Value& annotations, std::string_view prefix) {
  for (const yaml::Value& annotation : annotations.Entries()) {
    if (!annotation.key().starts_with(prefix)) continue;
    const std::string name = ToLower(annotation.key().substr(annotation.key().rfind('/') + 1));
    if (!name.starts_with("runbook")) continue;
    const std::string_view url = annotation.Word();
    if (CheckRunbook(url).ok() && url.find("{{") == std::string_view::npos) {
      slo_.runbook = url;
    } else {
      Warn(annotation, "this runbook is dropped, as it is not a plain http or https URL");
    }
  }
}

void Draft::NameService(const yaml::Value& service) {
  if (slo_.rules.labels.contains("service") || std::ranges::count(slo_.by, "service") != 0) return;
  service.Check(SetLabel(slo_.rules.labels, "service", service.Word()));
}

void Draft::Finish() && {
  if (skipped_) return;
  slo_.rules.policy = std::make_shared<const slo::Policy>(std::move(policy_));
  WarnOfPolicy(slo_, place_);
  import_.file.slos.push_back(
      {std::make_shared<const RequestSlo>(std::move(slo_)), place_.place().ToString()});
}

std::optional<Query> ReadQuery(const yaml::Value& value, Duration window) {
  if (value.RequiredWord("sum(rate(http_requests_total[{{.window}}]))").empty()) {
    return std::nullopt;
  }
  return value.Parsed([window](std::string_view text) { return Query::Parse(text, window); });
}

}  // namespace sloprobe::config::slo_formats
