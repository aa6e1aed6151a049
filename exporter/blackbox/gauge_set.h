#ifndef SLOPROBE_EXPORTER_BLACKBOX_GAUGE_SET_H_
#define SLOPROBE_EXPORTER_BLACKBOX_GAUGE_SET_H_

#include <string>
#include <string_view>
#include <vector>

#include "base/labels.h"

namespace prometheus {
struct MetricFamily;
}  // namespace prometheus

namespace sloprobe::exporter {

// The gauges of one reply.
class GaugeSet {
 public:
  GaugeSet();
  ~GaugeSet();

  // The samples of one name must be added one after another.
  void Add(std::string_view name, std::string_view help, double value, const Labels& labels = {});

  // Prometheus's text format, sorted by name, and valid UTF-8 whatever the labels held.
  std::string Format();

 private:
  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace sloprobe::exporter

#endif  // SLOPROBE_EXPORTER_BLACKBOX_GAUGE_SET_H_
