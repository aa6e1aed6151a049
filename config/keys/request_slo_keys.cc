#include "config/keys/request_slo_keys.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/text.h"
#include "config/address.h"
#include "config/keys/client_keys.h"
#include "config/keys/policy_keys.h"
#include "config/keys/target_keys.h"
#include "config/promql/bucket_bounds.h"
#include "config/promql/counter_sum.h"
#include "config/promql/parser.h"
#include "config/promql/result_labels.h"
#include "config/taken_names.h"
#include "config/target_rules.h"
#include "slo/policy_warnings.h"

namespace sloprobe::config {
namespace {

constexpr size_t kMostByLabels = 8;
constexpr std::string_view kUsualSelector = R"(http_requests_total{job="cart"})";
constexpr std::string_view kLatencyAdvice =
    R"(a request SLO has no latency; count a bucket instead, such as good: )"
    R"(http_request_duration_seconds_bucket{le="0.25"})";
constexpr std::array<std::string_view, 8> kKeysOfProbes = {
    "url",       "module",        "interval",          "timeout",
    "endpoints", "startup_grace", "failure_threshold", "success_threshold"};

absl::StatusOr<Secret> ParsePrometheusUrl(std::string_view url) {
  if (absl::Status status = CheckUrl(url, {"http", "https"}); !status.ok()) return status;
  if (url.find_first_of("?#") != std::string_view::npos) {
    return Invalid("takes no query or fragment; give a tenant or a token in http_headers");
  }
  while (url.ends_with('/')) url.remove_suffix(1);
  for (const std::string_view route : {"/api/v1", "/api/v1/query", "/api/v1/query_range"}) {
    if (url.ends_with(route)) return Invalid("sloprobe adds the API's path; remove {}", route);
  }
  return Secret(std::string(url));
}

// A selector, or the sum of rates that a dashboard would have for it.
std::vector<CounterTerm> ReadCounters(const yaml::Value& value,
                                      const std::vector<std::string>& by) {
  if (value.RequiredWord(kUsualSelector).empty()) return {};
  const std::optional<promql::Expression> query = value.Parsed(promql::Parse);
  if (!query) return {};
  if (query->kind == promql::Expression::Kind::kSelector && !query->modified) {
    return {{promql::WithAnyBoundSpelling(query->selector)}};
  }
  const std::optional<promql::CounterSum> sum = promql::AsCounterSum(*query);
  if (!sum) {
    const std::vector<const promql::Expression*> selectors = promql::SelectorsIn(*query);
    value.Error("takes a selector of counters, which sloprobe adds up itself; write only {}{}",
                selectors.empty() ? "one, such as " : "",
                selectors.empty() ? std::string(kUsualSelector) : selectors[0]->selector.Text());
    return {};
  }
  const auto groups = promql::ResultLabels(*query).value_or(std::vector<std::string>());
  if (!std::ranges::all_of(groups, [&](auto& name) { return std::ranges::count(by, name) != 0; })) {
    value.Error("for an SLO for each value, add the key by: [{}]; for one SLO, remove the grouping",
                fmt::join(groups, ", "));
  }
  return sum->terms;
}

CountedEvents ReadCountedEvents(const yaml::Value& item, yaml::Fields& fields,
                                const std::vector<std::string>& by) {
  const yaml::Value bad = fields["bad"];
  const yaml::Value good = fields["good"];
  yaml::AtMostOne({bad, good});
  const yaml::Value& part = good ? good : bad;
  if (!part) {
    item.Error(R"(needs bad or good, such as bad: http_requests_total{{code=~"5.."}})");
  }
  CountedEvents events = {ReadCounters(fields["total"], by),
                          part ? ReadCounters(part, by) : std::vector<CounterTerm>()};
  if (!events.total.empty() && events.bad == events.total) {
    part.Error("is the same as total, so every event would be {}", part.key());
  }
  if (good) events.bad = promql::Difference(events.total, events.bad);
  return events;
}

void RefuseKeysOfTargets(yaml::Fields& fields) {
  for (const std::string_view key : kKeysOfProbes) {
    if (const yaml::Value value = fields.Unlisted(key)) {
      value.Error("has no effect on a request SLO, which is counted and not probed; remove it");
    }
  }
  if (const yaml::Value value = fields.Unlisted("latency")) value.Error("{}", kLatencyAdvice);
  if (const yaml::Value value = fields.Unlisted("depends_on")) {
    value.Error("has no effect on a request SLO, which is never down; remove it");
  }
}

RequestSlo ReadRequestSlo(const yaml::Value& item, yaml::Fields& fields, RequestSlo slo) {
  slo.name = fields["name"].RequiredWord("cart-requests");
  fields["name"].Check(CheckTargetName(slo.name));
  slo.by = ReadSeriesLabels(fields["by"]);
  if (slo.by.size() > kMostByLabels) fields["by"].Error("holds more than {}", kMostByLabels);
  slo.events = ReadCountedEvents(item, fields, slo.by);
  slo.max_values =
      fields["max_values"].Integer(1, RequestSlo::kHighestMaxValues, RequestSlo::kMostValues);
  if (fields["max_values"] && !fields["by"]) fields["max_values"].Error("has no use without by");

  ReadLabelsAndRunbook(fields, slo.rules.labels, slo.runbook);
  fields["labels"].Check(CheckLabelIsFree(slo.rules.labels, "request_slo", "request SLO"));
  slo::Policy policy = *slo.rules.policy;
  bool latency_has_objective = false;
  ReadSloBlock(fields["slo"], policy, latency_has_objective);
  if (policy.latency) fields["slo"].Error("{}", kLatencyAdvice);
  policy.latency.reset();
  slo.rules.policy = std::make_shared<const slo::Policy>(std::move(policy));
  RefuseKeysOfTargets(fields);
  return slo;
}

}  // namespace

// Prometheus 3 lets a label have any name, but a comma or a space is likelier a slip.
std::vector<std::string> ReadSeriesLabels(const yaml::Value& list) {
  std::vector<std::string> names;
  for (const yaml::Value& item : list.Items()) {
    const std::string_view name = item.Word();
    if (name.empty() || !IsPrintable(name) || name.find_first_of(", ()") != std::string::npos) {
      item.Error("{} is not a label name; write a list, such as [handler, method]", Quote(name));
    } else if (std::ranges::count(names, name) != 0) {
      item.Error("{} is listed twice", Quote(name));
    }
    names.emplace_back(name);
  }
  return names;
}

std::optional<PrometheusSource> ReadPrometheus(const yaml::Value& value) {
  constexpr std::string_view kExample = "http://prometheus.monitoring.svc:9090";
  if (!value) return std::nullopt;
  PrometheusSource source;
  if (!value.is_map()) {
    value.Error(R"(needs the key url, such as {{url: "{}"}})", kExample);
    return source;
  }
  yaml::Fields fields(value);
  if (const yaml::Value url = fields["url"]; !url.RequiredWord(kExample).empty()) {
    source.url = url.Parsed(ParsePrometheusUrl).value_or(Secret());
  }
  source.timeout = fields["timeout"].Parsed(ParsePositiveDuration).value_or(source.timeout);
  if (const yaml::Value labels = fields["replica_labels"]) {
    source.replica_labels = ReadSeriesLabels(labels);
  }
  source.client = ReadHttpClient(fields);
  if (const yaml::Value oauth2 = fields.Unlisted("oauth2")) {
    oauth2.Error("is not supported here; use authorization or basic_auth");
  }
  return source;
}

RequestSloList ReadRequestSlos(const yaml::Value& value, const Config& config) {
  if (!value) return {};
  const RequestSlo usual = UsualRequestSlo(config);
  TakenNames names(config);
  RequestSloList slos;
  for (const yaml::Value& item : value.Items()) {
    if (value.problems().full()) break;
    yaml::Fields fields(item);
    if (!item.is_map()) continue;
    RequestSlo slo = ReadRequestSlo(item, fields, usual);
    if (slo.name.empty()) continue;
    if (const absl::Status taken = names.Take(slo, item.place().ToString()); !taken.ok()) {
      fields["name"].Error("{}; give one another name", Message(taken));
    }
    WarnOfPolicy(slo, item);
    slos.push_back(std::make_shared<const RequestSlo>(std::move(slo)));
  }
  std::ranges::sort(slos, {}, &RequestSlo::name);
  return slos;
}

RequestSlo UsualRequestSlo(const Config& config) {
  const Target& usual = config.defaults->plan.target;
  const slo::Policy policy = {.objective = usual.policy->objective,
                              .window = usual.policy->window,
                              .alerts = usual.policy->alerts};
  return {.rules = {.policy = std::make_shared<const slo::Policy>(policy), .labels = usual.labels},
          .runbook = usual.runbook};
}

void WarnOfPolicy(const RequestSlo& slo, const yaml::Value& place) {
  // Events have no interval that could be too coarse.
  for (const std::string& warning : slo::PolicyWarnings(*slo.rules.policy, Millis(0))) {
    place.Warn("{}: {}", Quote(slo.name), warning);
  }
}

}  // namespace sloprobe::config
