#ifndef SLOPROBE_PROBER_CLIENT_PROMETHEUS_ANSWER_H_
#define SLOPROBE_PROBER_CLIENT_PROMETHEUS_ANSWER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "base/labels.h"
#include "base/time.h"

namespace sloprobe::prober {

struct HttpAnswer {
  int status = 0;
  std::string body;
};

struct TimeSeries {
  struct Point {
    WallTime time;
    double value = 0;  // May be NaN or infinite.
  };

  Labels labels;
  std::vector<Point> points;
};

// The `data` of an answer: series for a query, or names for the values of a label.
struct PrometheusData {
  std::vector<TimeSeries> series;
  std::vector<std::string> names;
};

// Reads an answer of Prometheus's HTTP API, as Thanos, Mimir and VictoriaMetrics give it too. Only
// a whole one is a success. The others are:
//   ResourceExhausted, DeadlineExceeded  if a smaller question might get one
//   DataLoss                             if it may lack data
//   InvalidArgument                      if the question is refused
//   Unauthenticated                      if the credentials are
//   Unavailable                          for all else
absl::StatusOr<PrometheusData> ReadPrometheusAnswer(const HttpAnswer& answer);

bool CallsForSmallerQuestion(const absl::Status& status);

}  // namespace sloprobe::prober

#endif  // SLOPROBE_PROBER_CLIENT_PROMETHEUS_ANSWER_H_
