#ifndef SLOPROBE_CONFIG_REQUEST_SLO_H_
#define SLOPROBE_CONFIG_REQUEST_SLO_H_

#include <chrono>
#include <cstddef>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/secret.h"
#include "config/client.h"
#include "config/promql/selector.h"
#include "slo/rules.h"

namespace sloprobe::config {

struct PrometheusSource {
  Secret url;  // With no query, fragment or final slash.
  HttpClient client;
  Duration timeout = std::chrono::seconds(30);  // Of one query.
  // Series that differ only in these are one series, as several Prometheus servers saw it.
  std::vector<std::string> replica_labels = {"__replica__", "prometheus_replica", "replica"};
};

// All the counters that a selector matches, added up.
struct CounterTerm {
  bool operator==(const CounterTerm&) const = default;

  Selector selector;
  bool subtracted = false;
};

// Events that are counted exactly. Where the good ones are given, `bad` is the total less those.
struct CountedEvents {
  bool operator==(const CountedEvents&) const = default;

  std::vector<CounterTerm> total;
  std::vector<CounterTerm> bad;
};

// Events that Prometheus works out. Each query is PromQL, and is evaluated at the end of every
// minute. Its series are added up, or averaged for a ratio.
struct EstimatedEvents {
  bool operator==(const EstimatedEvents&) const = default;

  std::string total;  // Events a second. Empty if `part` is a share of them, from 0 to 1.
  std::string part;
  bool part_is_good = false;
};

// An SLO on requests, from `request_slos` or an SLO file.
struct RequestSlo {
  static constexpr size_t kMostValues = 100;
  static constexpr size_t kHighestMaxValues = 1000;

  std::string name;
  std::variant<CountedEvents, EstimatedEvents> events;
  // With any, each combination of their values is an SLO of its own, called NAME/VALUE.
  std::vector<std::string> by;
  size_t max_values = kMostValues;
  slo::Rules rules;  // Only the policy and the labels.
  std::string runbook;
};

using RequestSloList = std::vector<std::shared_ptr<const RequestSlo>>;  // By name.

}  // namespace sloprobe::config

#endif  // SLOPROBE_CONFIG_REQUEST_SLO_H_
